//! From the options of `classify` to its steps.

use clap::{Args, ValueEnum};
use simlearn::classify::baselines::{LabelPropagation, SelfTraining, SemiPnmf, Svm};
use simlearn::classify::{RidgeSelfTraining, SscLrr, SubspaceSelfTraining};

use crate::failure::Failure;
use crate::options::{PARAMETERS, ScalingOptions, With, only_for};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Method {
    /// Self-trained ridge classifier on the samples and their low-rank representation
    Default,
    /// SSC-LRR as Xia et al. give it
    Published,
    /// Support vector machine with an RBF kernel
    Svm,
    /// Label propagation
    LabelPropagation,
    /// Semi-supervised projective non-negative matrix factorisation
    SemiPnmf,
    /// Traditional self-training of the support vector machine
    SelfTraining,
}

#[derive(Args)]
pub(super) struct Settings {
    /// The method
    #[arg(long, value_name = "M", default_value = "default")]
    pub(super) method: Method,
    #[command(flatten)]
    pub(super) scaling: ScalingOptions,
    #[command(flatten)]
    parameters: Parameters,
}

#[derive(Args)]
#[command(next_help_heading = PARAMETERS, allow_negative_numbers = true)]
struct Parameters {
    /// The folds of the cross-validation that chooses among the values of each list below
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// λ of the low-rank representation
    #[arg(long, value_name = "X,…", value_delimiter = ',')]
    lambda: Option<Vec<f64>>,
    /// The default classifier's ridge penalty
    #[arg(long, value_name = "X,…", value_delimiter = ',')]
    ridge: Option<Vec<f64>>,
    /// The support vector machine's cost of a margin violation
    #[arg(long, value_name = "X,…", value_delimiter = ',')]
    cost: Option<Vec<f64>>,
    /// The kernel width of the support vector machine or of label propagation
    #[arg(long, value_name = "X,…", value_delimiter = ',')]
    width: Option<Vec<f64>>,
    /// α of label propagation or of Semi-PNMF
    #[arg(long, value_name = "X,…", value_delimiter = ',')]
    alpha: Option<Vec<f64>>,
    /// β of Semi-PNMF
    #[arg(long, value_name = "X,…", value_delimiter = ',')]
    beta: Option<Vec<f64>>,
}

impl Settings {
    pub(super) fn steps(&self) -> Result<SscLrr, Failure> {
        self.parameters.check(self.method)?;
        let Parameters { folds, lambda, ridge, cost, width, alpha, beta } = &self.parameters;
        let steps =
            if self.method == Method::Published { SscLrr::published() } else { SscLrr::default() };
        let steps = steps.scaling(self.scaling.scaling()).with(*folds, SscLrr::folds);
        let steps = steps.correction(self.scaling.correction());
        let svm = || Svm::default().with(cost.clone(), Svm::costs).with(width.clone(), Svm::widths);
        Ok(match self.method {
            Method::Default => steps.classifier(
                RidgeSelfTraining::default()
                    .with(lambda.clone(), RidgeSelfTraining::lambdas)
                    .with(ridge.clone(), RidgeSelfTraining::ridges),
            ),
            Method::Published => steps.classifier(
                SubspaceSelfTraining::default().with(lambda.clone(), SubspaceSelfTraining::lambdas),
            ),
            Method::Svm => steps.classifier(svm()),
            Method::LabelPropagation => steps.classifier(
                LabelPropagation::default()
                    .with(width.clone(), LabelPropagation::widths)
                    .with(alpha.clone(), LabelPropagation::alphas),
            ),
            Method::SemiPnmf => steps.classifier(
                SemiPnmf::default()
                    .with(alpha.clone(), SemiPnmf::alphas)
                    .with(beta.clone(), SemiPnmf::betas),
            ),
            Method::SelfTraining => steps.classifier(SelfTraining::around(svm())),
        })
    }
}

impl Parameters {
    fn check(&self, method: Method) -> Result<(), Failure> {
        use Method::{Default, LabelPropagation, Published, SelfTraining, SemiPnmf, Svm};
        only_for(&[Default, Published], method, "--lambda", &self.lambda)?;
        only_for(&[Default], method, "--ridge", &self.ridge)?;
        only_for(&[Svm, SelfTraining], method, "--cost", &self.cost)?;
        only_for(&[Svm, SelfTraining, LabelPropagation], method, "--width", &self.width)?;
        only_for(&[LabelPropagation, SemiPnmf], method, "--alpha", &self.alpha)?;
        only_for(&[SemiPnmf], method, "--beta", &self.beta)
    }
}
