//! From stored bytes to numbers, with nothing rounded in silence.

use hdf5_pure::{Datatype, DatatypeByteOrder, FloatingPointType};

use crate::linalg::simd::vectorised;

/// A type that arrays are read into. Each conversion also says whether it was exact.
pub(super) trait Element: Copy + Default + Send + Sync {
    fn from_integer(value: i64) -> (Self, bool);
    fn from_float(value: f64) -> (Self, bool);
}

impl Element for f32 {
    #[inline(always)]
    fn from_integer(value: i64) -> (Self, bool) {
        (value as f32, value.unsigned_abs() <= 1 << f32::MANTISSA_DIGITS)
    }

    #[inline(always)]
    fn from_float(value: f64) -> (Self, bool) {
        (value as f32, (f64::from(value as f32) == value) | value.is_nan())
    }
}

/// The widest type there is, so its conversions count as exact.
impl Element for f64 {
    #[inline(always)]
    fn from_integer(value: i64) -> (Self, bool) {
        (value as f64, true)
    }

    #[inline(always)]
    fn from_float(value: f64) -> (Self, bool) {
        (value, true)
    }
}

macro_rules! whole_elements {
    ($($whole:ty),*) => {$(
        impl Element for $whole {
            #[inline(always)]
            fn from_integer(value: i64) -> (Self, bool) {
                (value as Self, Self::try_from(value).is_ok())
            }

            #[inline(always)]
            fn from_float(value: f64) -> (Self, bool) {
                (value as Self, value as Self as f64 == value)
            }
        }
    )*};
}

whole_elements!(u32, usize, i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// How one number is stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct NumberType {
    kind: Kind,
    size: usize,
    big_endian: bool,
}

impl NumberType {
    /// Whole numbers of 1 to 8 bytes, booleans, and IEEE floats of 2, 4 or 8 bytes.
    pub(super) fn of(datatype: &Datatype) -> Option<Self> {
        let size = datatype.type_size() as usize;
        let (kind, order) = match datatype {
            Datatype::Enumeration { base_type, .. } => {
                return Self::of(base_type).filter(|base| base.size == size);
            }
            Datatype::FixedPoint(whole) if matches!(size, 1 | 2 | 4 | 8) => {
                let kind = if whole.layout().signed() { Kind::Signed } else { Kind::Unsigned };
                (kind, whole.byte_order())
            }
            Datatype::FloatingPoint(float) if size == 2 && float.layout().exponent_bias() == 15 => {
                (Kind::Float, float.byte_order())
            }
            Datatype::FloatingPoint(float) => {
                let order = float.byte_order();
                [FloatingPointType::ieee754_binary32, FloatingPointType::ieee754_binary64]
                    .iter()
                    .find(|ieee| ieee(order) == *float)?;
                (Kind::Float, order)
            }
            _ => return None,
        };
        Some(Self { kind, size, big_endian: order == DatatypeByteOrder::BigEndian })
    }

    pub(super) fn size(self) -> usize {
        self.size
    }

    /// Fills `numbers` from the start of `bytes`, and returns whether all of them are exact.
    pub(super) fn decode<T: Element>(self, bytes: &mut [u8], numbers: &mut [T]) -> bool {
        if self.big_endian {
            bytes.chunks_exact_mut(self.size).take(numbers.len()).for_each(<[u8]>::reverse);
        }
        macro_rules! each {
            ($stored:ty, $convert:expr) => {
                vectorised!({
                    let mut all_exact = true;
                    for (number, &bytes) in numbers.iter_mut().zip(bytes.as_chunks().0) {
                        let (value, exact) = $convert(<$stored>::from_le_bytes(bytes).into());
                        *number = value;
                        all_exact &= exact;
                    }
                    all_exact
                })
            };
        }
        match (self.kind, self.size) {
            (Kind::Float, 2) => each!(half::f16, T::from_float),
            (Kind::Float, 4) => each!(f32, T::from_float),
            (Kind::Float, _) => each!(f64, T::from_float),
            (Kind::Signed, 1) => each!(i8, T::from_integer),
            (Kind::Signed, 2) => each!(i16, T::from_integer),
            (Kind::Signed, 4) => each!(i32, T::from_integer),
            (Kind::Signed, _) => each!(i64, T::from_integer),
            (Kind::Unsigned, 1) => each!(u8, T::from_integer),
            (Kind::Unsigned, 2) => each!(u16, T::from_integer),
            (Kind::Unsigned, 4) => each!(u32, T::from_integer),
            (Kind::Unsigned, _) => each!(u64, |value: u64| T::from_float(value as f64)),
        }
    }
}
