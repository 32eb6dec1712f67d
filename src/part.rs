//! A part of some settings that a caller can replace.

use std::any::Any;
use std::sync::Arc;

/// The crate's own `B`, which is plain data, or a caller's `C`, which serde refuses to write.
#[derive(Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(bound(serialize = "B: serde::Serialize", deserialize = "B: serde::Deserialize<'de>"))
)]
pub(crate) enum Part<B, C: ?Sized> {
    BuiltIn(B),
    #[cfg_attr(feature = "serde", serde(skip))]
    Custom(Arc<C>),
}

impl<B: Any + Clone, C: ?Sized> Part<B, C> {
    /// Recognises a `B`, and passes any other value through `share`.
    pub(crate) fn new<T: Any>(value: T, share: fn(Arc<T>) -> Arc<C>) -> Self {
        match (&value as &dyn Any).downcast_ref::<B>() {
            Some(built_in) => Self::BuiltIn(built_in.clone()),
            None => Self::Custom(share(Arc::new(value))),
        }
    }

    /// The part behind its trait. `erase` is the identity.
    pub(crate) fn get(&self, erase: fn(&B) -> &C) -> &C {
        match self {
            Self::BuiltIn(built_in) => erase(built_in),
            Self::Custom(custom) => custom,
        }
    }

    pub(crate) fn custom(&self) -> Option<&C> {
        match self {
            Self::BuiltIn(_) => None,
            Self::Custom(custom) => Some(custom),
        }
    }
}

impl<B: Default, C: ?Sized> Default for Part<B, C> {
    fn default() -> Self {
        Self::BuiltIn(B::default())
    }
}

impl<B: Clone, C: ?Sized> Clone for Part<B, C> {
    fn clone(&self) -> Self {
        match self {
            Self::BuiltIn(built_in) => Self::BuiltIn(built_in.clone()),
            Self::Custom(custom) => Self::Custom(Arc::clone(custom)),
        }
    }
}
