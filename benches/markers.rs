//! Marker genes on sparse counts and on a dense, wide matrix.

use criterion::{Criterion, criterion_group, criterion_main};
use simlearn::markers::MarkerSearch;
use simlearn::simulate::{Counts, SparseMixture};

fn markers(criterion: &mut Criterion) {
    let cells =
        |samples, types| Counts::default().samples(samples).genes(5000).depth(1000.0).types(types);
    let tumours = SparseMixture::default().samples(200).genes(20_000).gamma(f64::INFINITY);
    let cases = [
        ("2,000 cells, 10 types", cells(2000, 10).generate(0)),
        ("20,000 cells, 10 types", cells(20_000, 10).generate(0)),
        ("20,000 cells, 60 types", cells(20_000, 60).generate(0)),
        ("200 dense samples, 20,000 genes", tumours.generate(0)),
    ];
    let mut group = criterion.benchmark_group("markers");
    group.sample_size(10);
    for (name, data) in cases {
        let data = data.unwrap();
        let labels: Vec<_> = data.labels().iter().copied().map(Some).collect();
        group.bench_function(name, |bencher| {
            bencher.iter(|| MarkerSearch::default().find(data.matrix(), &labels).unwrap());
        });
    }
    group.finish();
}

criterion_group!(benches, markers);
criterion_main!(benches);
