//! The settings of kernel fusion.

use std::any::Any;

use super::{EntropyWeights, EqualWeights, Fused, Penalties, Rounds, Weighting, learn};
use crate::context::Observer;
use crate::hull_admm::{ConvexHullAdmm, HullSolver};
use crate::kernel::KernelSet;
use crate::part::Part;
use crate::{Context, Result};

/// The settings of kernel fusion. The default has [`EntropyWeights`], the default
/// [`ConvexHullAdmm`], and a limit of 50 rounds.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[doc(alias = "multiple kernel learning")]
#[must_use]
pub struct KernelFusion {
    weighting: Part<Weights, dyn Weighting>,
    solver: Part<ConvexHullAdmm, dyn HullSolver>,
    rounds: Rounds,
    #[cfg_attr(feature = "serde", serde(skip))]
    context: Context,
}

/// The crate's own weightings.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Weights {
    Entropy,
    Equal,
}

impl Default for KernelFusion {
    fn default() -> Self {
        Self {
            weighting: Part::BuiltIn(Weights::Entropy),
            solver: Part::default(),
            rounds: Rounds::Limit(50),
            context: Context::default(),
        }
    }
}

impl KernelFusion {
    /// Replaces the rule for the kernel weights.
    pub fn weighting(mut self, weighting: impl Weighting + 'static) -> Self {
        self.weighting = match &weighting as &dyn Any {
            any if any.is::<EntropyWeights>() => Part::BuiltIn(Weights::Entropy),
            any if any.is::<EqualWeights>() => Part::BuiltIn(Weights::Equal),
            _ => Part::new(weighting, |shared| shared),
        };
        self
    }

    /// Replaces the solver of the similarity.
    pub fn solver(mut self, solver: impl HullSolver + 'static) -> Self {
        self.solver = Part::new(solver, |shared| shared);
        self
    }

    /// Sets the most rounds. A number is a [limit](Rounds::Limit).
    pub fn max_rounds(mut self, rounds: impl Into<Rounds>) -> Self {
        self.rounds = rounds.into();
        self
    }

    /// Sets the observer, which is told of progress and can cancel.
    pub fn observer(mut self, observer: impl Observer + 'static) -> Self {
        self.context = self.context.observer(observer);
        self
    }

    /// Learns the weights of `kernels` and the similarity.
    ///
    /// # Errors
    ///
    /// As [`learn`].
    pub fn solve(&self, kernels: &dyn KernelSet, penalties: &Penalties) -> Result<Fused> {
        let weighting = self.weighting.get(|weights| match weights {
            Weights::Entropy => &EntropyWeights,
            Weights::Equal => &EqualWeights,
        });
        let solver = self.solver.get(|solver| solver);
        learn(kernels, penalties, weighting, solver, self.rounds, &self.context.clone())
    }
}
