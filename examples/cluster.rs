//! From a file to cell types: `cargo run --release --features io --example cluster -- cells.h5ad`.

use simlearn::cluster::Mpssc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the path of an expression matrix")?;
    let data = simlearn::io::read(path)?;
    let found = Mpssc::default().fit(&data.matrix)?;

    println!("{} clusters, of sizes {:?}", found.cluster_count(), found.cluster_sizes());
    println!("kernel weights {:.3?}", found.kernel_weights());
    for notice in found.notices() {
        println!("note: {notice}");
    }
    Ok(())
}
