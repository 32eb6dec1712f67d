//! How the published method's score depends on each of its constants, on the paper's first
//! simulation model. It prints CSV.

use simlearn::Result;
use simlearn::cluster::{Mpssc, PublishedPenalties};
use simlearn::metrics::{Normalizer, normalized_mutual_information};
use simlearn::simulate::Circle;

type Setter = fn(PublishedPenalties, f64) -> PublishedPenalties;

fn main() -> Result<()> {
    let sweeps: [(&str, Setter, [f64; 4]); 5] = [
        ("lambda", PublishedPenalties::sparsity, [1e-6, 1e-5, 1e-4, 1e-3]),
        ("mu", PublishedPenalties::fusion, [1e-6, 1e-5, 1e-4, 1e-3]),
        ("rho", PublishedPenalties::entropy, [0.02, 0.2, 2.0, 20.0]),
        ("c", PublishedPenalties::ridge, [0.01, 0.05, 0.1, 1.0]),
        ("k", |penalties, k| penalties.neighbors(k as usize), [5.0, 10.0, 20.0, 80.0]),
    ];
    let cells = Circle::default().generate(0)?;
    println!("constant,value,nmi");
    for (name, set, values) in sweeps {
        for value in values {
            let penalties = set(PublishedPenalties::default(), value);
            let found = Mpssc::published().penalties(penalties).clusters(5).fit(cells.matrix())?;
            let nmi = normalized_mutual_information(
                cells.labels(),
                found.labels(),
                Normalizer::Geometric,
            )?;
            println!("{name},{value},{nmi:.3}");
        }
    }
    Ok(())
}
