//! Numbers and names as the page shows them.

/// Longer names are cut, which keeps figures legible and the page's size bounded.
const LONGEST_NAME: usize = 40;

/// A count with its thousands set apart: 12,345.
pub(super) fn count(value: usize) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// A share as a percentage, with a decimal only where it is near none or all.
pub(super) fn percent(share: f64) -> String {
    let decimals = match share.min(1.0 - share) {
        margin if margin <= 0.0 || margin >= 0.01 => 0,
        margin if margin >= 0.001 => 1,
        _ => 2,
    };
    format!("{:.decimals$}%", 100.0 * share)
}

/// A user's name, cut to [`LONGEST_NAME`] characters.
pub(super) fn name(text: &str) -> String {
    shorten(text, LONGEST_NAME)
}

/// At most `longest` characters. The cut is in the middle, since names that share a long start
/// differ at the end.
pub(super) fn shorten(text: &str, longest: usize) -> String {
    let length = text.chars().count();
    if length <= longest {
        return text.to_owned();
    }
    let tail = longest / 3;
    let head = text.chars().take(longest - tail - 1);
    head.chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// About how wide the text is, in multiples of the font size.
pub(super) fn width(text: &str) -> f64 {
    let width = |letter: char| match letter {
        'i' | 'j' | 'l' | 't' | 'f' | 'r' | 'I' | ' ' | '.' | ',' | '-' | '/' => 0.38,
        'm' | 'w' | 'M' | 'W' => 0.95,
        'A'..='Z' => 0.74,
        '\u{2000}'.. => 1.0,
        _ => 0.62,
    };
    text.chars().map(width).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_names_read_well() {
        assert_eq!([0, 999, 1000, 1_002_030].map(count), ["0", "999", "1,000", "1,002,030"]);
        let shares = [0.0, 0.0004, 0.002, 0.426, 0.997, 1.0];
        assert_eq!(shares.map(percent), ["0%", "0.04%", "0.2%", "43%", "99.7%", "100%"]);
        assert_eq!(shorten("größere Zelle 12", 9), "größe… 12");
    }
}
