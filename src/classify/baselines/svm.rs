//! The support vector machine, on LIBSVM's solver.

use faer::Mat;
use libsvm_rs::train::svm_train;
use libsvm_rs::{KernelType, SvmNode, SvmParameter, SvmProblem};

use super::{Kernel, learned};
use crate::classify::classifier::admit_dense;
use crate::classify::{Candidate, Classifier, Features, Known, Learned, Parameter};
use crate::error::check_positive;
use crate::model::rule::baselines::{Baseline, Machine, worst_decisions};
use crate::{Context, Result};

/// A support vector machine with a Gaussian kernel for each pair of classes. It ignores the
/// unlabelled samples, and takes at most 5,000 samples.
///
/// A class's score is its worst decision value against another, so a class that wins every pair
/// is chosen, as it would be by vote. Training turns off the messages of the `libsvm-rs` crate,
/// which has one switch for the whole process.
#[derive(Clone, Debug)]
pub struct Svm {
    costs: Vec<f64>,
    widths: Vec<f64>,
}

impl Default for Svm {
    fn default() -> Self {
        Self { costs: vec![100.0, 10.0, 1.0], widths: vec![2.0, 1.0, 0.5] }
    }
}

impl Svm {
    /// Sets the costs of a margin violation to search. The default is 100, 10 and 1.
    #[must_use]
    pub fn costs(mut self, costs: impl Into<Vec<f64>>) -> Self {
        self.costs = costs.into();
        self
    }

    /// Sets the kernel widths to search. The default is 2, 1 and 0.5.
    #[must_use]
    pub fn widths(mut self, widths: impl Into<Vec<f64>>) -> Self {
        self.widths = widths.into();
        self
    }
}

impl Classifier for Svm {
    fn admit(&self, samples: usize) -> Result<()> {
        admit_dense("the support vector machine", self.widths.len() + 5, samples)
    }

    fn candidates(&self, features: &Features, _: &Context) -> Result<Vec<Candidate>> {
        self.admit(features.sample_count())?;
        self.costs.iter().try_for_each(|&cost| check_positive("the cost", cost))?;
        libsvm_rs::set_quiet(true);
        let mut candidates = Vec::new();
        for kernel in Kernel::of_widths(features, &self.widths)? {
            candidates.extend(self.costs.iter().map(|&cost| {
                let setting =
                    [Parameter::new("width", kernel.function.width), Parameter::new("cost", cost)];
                let kernel = kernel.clone();
                let learn = move |known: &Known, _: &Context| Ok(learn(&kernel, cost, known));
                Candidate::over(features.sample_count(), setting, learn)
            }));
        }
        Ok(candidates)
    }
}

fn learn(kernel: &Kernel, cost: f64, known: &Known) -> Learned {
    let (all, classes) = (&*kernel.matrix, known.class_count());
    let pairs = (0..classes).flat_map(|a| (0..a).map(move |b| [a, b]));
    let machines: Vec<Machine> = pairs.map(|pair| train(all, cost, known, pair)).collect();
    let scores = worst_decisions(&machines, all, classes);
    learned(scores, Baseline::Svm { kernel: kernel.function.clone(), machines, classes })
}

fn train(kernel: &Mat<f64>, cost: f64, known: &Known, classes: [usize; 2]) -> Machine {
    let [first, second] = classes.map(|class| &known.members()[class][..]);
    let samples = [first, second].concat();
    // A precomputed row is its serial number from 1, then its kernel values.
    let row = |(position, &j): (usize, &usize)| {
        let values = samples.iter().map(|&i| kernel[(i, j)]);
        let values = std::iter::once((position + 1) as f64).chain(values);
        (0..).zip(values).map(|(index, value)| SvmNode { index, value }).collect()
    };
    // LIBSVM's decision is positive for the label that it meets first.
    let problem = SvmProblem {
        labels: (0..samples.len()).map(|k| f64::from(k >= first.len())).collect(),
        instances: samples.iter().enumerate().map(row).collect(),
    };
    let setting =
        SvmParameter { kernel_type: KernelType::Precomputed, c: cost, ..Default::default() };
    let mut model = svm_train(&problem, &setting);
    Machine {
        classes,
        support: model.sv_indices.iter().map(|serial| samples[serial - 1]).collect(),
        coefficients: model.sv_coef.swap_remove(0),
        offset: model.rho[0],
    }
}
