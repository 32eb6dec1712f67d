//! Numbers as programs and spreadsheets write them.

use crate::data::is_missing;
use crate::io::Decimal;

/// How the numbers of one table are written, as far as is known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Notation {
    pub(super) decimal: Option<Decimal>,
    /// Whether `1.234` may be a thousand and more, as long as the mark is not known.
    doubts_points: bool,
}

impl Notation {
    /// Takes the mark given, or that of the first of `fields` that can be read in only one way.
    pub(super) fn new<'a>(
        given: Option<Decimal>,
        delimiter: u8,
        fields: impl Iterator<Item = &'a str>,
    ) -> Self {
        let (mut decimal, mut whole, mut marked) = (given, 0, 0);
        for field in fields.filter(|&field| field != "0") {
            if !field.contains(['.', ',']) {
                whole += usize::from(!is_missing(field));
                continue;
            }
            marked += 1;
            let [point, comma] =
                [Decimal::Point, Decimal::Comma].map(|d| d.parse(field).map(|_| d));
            decimal = decimal.or(point.xor(comma));
            if decimal.is_some() {
                break;
            }
        }
        // Semicolons go with decimal commas, and counts that are mostly bare may have been grouped.
        let doubts_points =
            delimiter == b';' || (delimiter != b',' && (1..=whole).contains(&marked));
        Self { decimal, doubts_points }
    }

    /// A missing value is NaN. A field that the unknown mark leaves in doubt has no value.
    #[inline]
    pub(super) fn parse(self, field: &str) -> Option<f64> {
        match *field.as_bytes() {
            [digit @ b'0'..=b'9'] => Some(f64::from(digit - b'0')),
            _ => self.parse_any(field),
        }
    }

    fn parse_any(self, field: &str) -> Option<f64> {
        let value = match self.decimal {
            Some(decimal) => decimal.parse(field),
            None if !self.doubts_points && !field.contains(',') => Decimal::Point.parse(field),
            None => match (Decimal::Point.parse(field), Decimal::Comma.parse(field)) {
                (Some(a), Some(b)) if a != b && !a.is_nan() => return None,
                (a, b) => a.or(b),
            },
        };
        value.or_else(|| is_missing(field).then_some(f64::NAN))
    }
}

impl Decimal {
    fn parse(self, field: &str) -> Option<f64> {
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        if (self == Self::Point || !field.contains('.'))
            && let Ok(value) = field.parse()
        {
            return Some(value);
        }
        let field = field.replace('−', "-");
        let (sign, digits) = field.split_at(usize::from(field.starts_with(['-', '+'])));
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups: Vec<&str> =
            whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
        let point = if digits.contains(mark) { "." } else { "" };
        are_thousands(&groups).then_some(())?;
        format!("{sign}{}{point}{fraction}", groups.concat()).parse().ok()
    }
}

/// Whether the parts of a whole number are one part, or groups such as 12, 345 and 678.
fn are_thousands(groups: &[&str]) -> bool {
    let [first, rest @ ..] = groups else { return true };
    let is_head = (1..=3).contains(&first.len()) && !first.starts_with('0');
    let are_digits = groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    rest.is_empty() || (is_head && are_digits && rest.iter().all(|group| group.len() == 3))
}

/// Whether a field is a number under either decimal mark. A missing value is not.
pub(super) fn is_number(field: &str) -> bool {
    !is_missing(field) && [Decimal::Point, Decimal::Comma].iter().any(|d| d.parse(field).is_some())
}
