//! The fitted transform: new data, gene names, and a caller's own stage.

use std::sync::Arc;

use simlearn::data::Genes;
use simlearn::faer::Mat;
use simlearn::preprocess::{
    FeatureStage, Features, Preparation, PrincipalComponents, Scale, Scaling,
};
use simlearn::{Context, Data, Error, Mpssc, Notice, Result, SscLrr};

use crate::support::{counts, pick_rows};

/// Divides the first two components by their spread in the fitted samples, and drops the others.
#[derive(Debug, Default)]
struct Whiten([f64; 2]);

impl FeatureStage for Whiten {
    fn fit(&self, features: &Features, _: &Context) -> Result<Option<Arc<dyn FeatureStage>>> {
        assert!(features.samples().iter().copied().eq(0..features.values().nrows()));
        Ok(Some(Arc::new(Self([0, 1].map(|j| features.values().col(j).norm_max())))))
    }

    fn transform(&self, features: &Features, _: &Context) -> Result<Mat<f64>> {
        let x = features.values();
        Ok(Mat::from_fn(x.nrows(), 2, |i, j| x[(i, j)] / self.0[j]))
    }
}

#[test]
fn a_model_with_a_callers_stage_labels_new_raw_counts() {
    let (all, truth) = counts(400);
    let (old, new) = all.split_at_row(300);

    let found = Mpssc::default().stage(Whiten::default()).fit(old).unwrap();
    assert_eq!(found.features().unwrap().values().norm_max(), 1.0);
    assert_eq!(found.features().unwrap().values().ncols(), 2);
    let cluster_of =
        |&label: &usize| found.labels()[truth.iter().position(|&t| t == label).unwrap()];
    let predicted = found.model().unwrap().predict(new).unwrap();
    assert_eq!(predicted.labels(), Vec::from_iter(truth[300..].iter().map(cluster_of)));

    let known: Vec<_> = (0..300).map(|i| (i < 40).then_some(truth[i])).collect();
    let found = SscLrr::default().stage(Whiten::default()).fit(old, &known).unwrap();
    let features = found.model().transform().transform(new, &Context::default()).unwrap();
    assert_eq!(features.values().shape(), (100, 2));
    let expected: Vec<_> = truth[300..].iter().copied().map(Some).collect();
    assert_eq!(found.model().predict(new).unwrap().labels(), expected);
}

#[test]
fn features_follow_the_input_order() {
    let (data, _) = counts(60);
    let order: Vec<usize> = (0..60).map(|i| i * 7 % 60).collect();
    let features = |x| Preparation::default().fit(x, &Context::default()).unwrap().features;
    let shuffled = pick_rows(&data, &order);
    assert_eq!(
        features(&shuffled).values(),
        pick_rows(&features(&data).values().to_owned(), &order)
    );
}

fn named<'a>(x: &'a Mat<f64>, name: impl Fn(usize) -> String) -> Data<'a> {
    Data::from(x).with_genes(Genes::new((0..x.ncols()).map(name))).unwrap()
}

#[test]
fn genes_are_found_by_name_in_any_order_and_case() {
    let ((data, _), cx) = (counts(90), Context::default());
    let fit = Preparation::default().fit(named(&data, |j| format!("GENE{j}")), &cx).unwrap();
    let reversed = data.reverse_cols().to_owned();
    let new = fit.transform.transform(named(&reversed, |j| format!("Gene{}", 399 - j)), &cx);
    assert!((new.unwrap().values() - fit.features.values()).norm_max() < 1e-5);
    assert_eq!(cx.notices(), []);

    let first = data.subcols(0, 300).to_owned();
    fit.transform.transform(named(&first, |j| format!("gene{j}")), &cx).unwrap();
    assert!(matches!(cx.notices()[..], [Notice::AbsentGenes { absent: 95..=100, .. }]));
    let error = fit.transform.transform(named(&data, |j| format!("probe{j}")), &cx).unwrap_err();
    assert!(
        matches!(&error, Error::SharedGenes { found: 0, examples, .. } if examples == &["GENE0", "probe0"])
    );
}

#[test]
fn new_data_have_a_scale_of_their_own() {
    let ((data, _), cx) = (counts(90), Context::default());
    let declared = PrincipalComponents::default().scaling(Scaling::default().scale(Scale::Counts));
    let fit = Preparation::from(declared).fit(&data, &cx).unwrap();
    let logged = Preparation::from(Scaling::default()).fit(&data, &cx).unwrap();
    let mut base_two = Mat::zeros(90, 400);
    for (column, &gene) in logged.features.values().col_iter().zip(logged.transform.genes()) {
        base_two.col_mut(gene).copy_from(column / 2_f64.ln());
    }
    let new = fit.transform.transform(&base_two, &cx).unwrap();
    assert!((new.values() - fit.features.values()).norm_max() < 1e-5);
    let one = fit.transform.transform(data.subrows(5, 1), &cx).unwrap();
    assert_eq!(one.values(), fit.features.values().subrows(5, 1));
}
