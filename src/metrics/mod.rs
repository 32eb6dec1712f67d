//! Scores of found labels against true ones.
//!
//! Labels are of any ordered type: numbers, names, or `Option`s, whose `None` is a label like any
//! other. With nᵢⱼ samples in true class i and found group j, row sums aᵢ and column sums bⱼ:
//!
//! | score | formula |
//! |---|---|
//! | [`purity`] | Σⱼ maxᵢ nᵢⱼ / n |
//! | [`adjusted_rand_index`] | (T − AB/N) / ((A + B)/2 − AB/N), where T, A, B and N count the pairs within all nᵢⱼ, aᵢ, bⱼ and n |
//! | [`normalized_mutual_information`] | Σ (nᵢⱼ/n) ln(n·nᵢⱼ/aᵢbⱼ), over a mean of the two entropies |
//! | [`accuracy`] | Σ nᵢᵢ / n |
//! | [`balanced_accuracy`] | the mean of nᵢᵢ/aᵢ over the true classes |
//! | [`generalized_correlation`] | √(χ² / n(K − 1)), for K classes |
//!
//! The first three score clusters, and ignore what the groups are called. The others score classes.
//! All refuse labellings that are empty or differ in length. [`Agreement`] gives the first three
//! where only some samples have a true class.
//!
//! ```
//! use simlearn::metrics::{accuracy, adjusted_rand_index};
//!
//! let truth = ["B", "B", "T", "T"];
//! assert_eq!(adjusted_rand_index(&truth, &[1, 1, 0, 0])?, 1.0);
//! assert_eq!(accuracy(&truth, &["B", "T", "T", "T"])?, 0.75);
//! # Ok::<(), simlearn::Error>(())
//! ```

mod classes;
mod clusters;
mod table;

pub use classes::{
    Accuracy, BalancedAccuracy, ConfusionMatrix, GeneralizedCorrelation, Scorer, accuracy,
    balanced_accuracy, generalized_correlation,
};
pub use clusters::{
    Agreement, Normalizer, adjusted_rand_index, normalized_mutual_information, purity,
};
