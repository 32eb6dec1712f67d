//! Labels simulated samples from one in ten, and then some that arrive later.

use simlearn::classify::SscLrr;
use simlearn::metrics::accuracy;
use simlearn::simulate::Counts;

const FITTED: usize = 300;

fn main() -> simlearn::Result<()> {
    let cells = Counts::default().samples(400).types(4).separation(0.25).generate(1)?;
    let x = cells.matrix().as_ref().to_dense()?;
    let truth: Vec<_> = cells.labels().iter().copied().map(Some).collect();
    let mut known = truth[..FITTED].to_vec();
    known[FITTED / 10..].fill(None);

    let found = SscLrr::default().estimate(true).fit(x.subrows(0, FITTED), &known)?;
    if let Some(estimate) = found.estimate() {
        println!("cross-validated accuracy: {:.3}", estimate.accuracy());
    }
    println!("true accuracy: {:.3}", accuracy(&truth[..FITTED], found.labels())?);
    for &class in found.classes() {
        let genes: Vec<_> = found.key_genes(class).iter().take(5).map(|key| key.gene).collect();
        println!("key genes of class {class}: {genes:?}");
    }

    let later = found.model().predict(x.get(FITTED.., ..))?;
    println!("accuracy on new samples: {:.3}", accuracy(&truth[FITTED..], later.labels())?);
    println!("confidence in the first: {:.3}", later.confidences()[0]);
    Ok(())
}
