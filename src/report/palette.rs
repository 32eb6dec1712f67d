//! Colours for groups and for magnitudes.

/// For samples that belong to no group that is shown.
pub(super) const GRAY: &str = "#c4c8cf";

/// Neighbours in this list differ in hue, and the first ten in lightness too.
const DISTINCT: [&str; 20] = [
    "#3269b8", "#f08a24", "#2f9e62", "#d6404e", "#8a5cc2", "#27b3c9", "#e377b5", "#8c5a3c",
    "#b5b42a", "#24406b", "#f2c230", "#11706f", "#9c2260", "#85b4ee", "#7ccb72", "#f59a8b",
    "#5c6b1f", "#bfa0e6", "#b8500f", "#66707f",
];

/// Where the colours start that few clusterings reach.
pub(super) const SECOND_HALF: usize = 9;

/// The colour of the group at this place. Past the list, hues step by the golden angle.
pub(super) fn group(place: usize) -> String {
    DISTINCT.get(place).map_or_else(
        || format!("hsl({:.0},62%,{}%)", place as f64 * 137.508 % 360.0, [38, 64, 50][place % 3]),
        |&color| color.to_owned(),
    )
}

/// Colours from light to dark, for values from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct Ramp(&'static [[u8; 3]]);

impl Ramp {
    pub(super) const BLUE: Self =
        Self(&[[246, 249, 253], [170, 203, 234], [66, 133, 198], [16, 48, 105]]);
    pub(super) const HEAT: Self =
        Self(&[[226, 224, 222], [251, 208, 150], [236, 116, 76], [176, 36, 72], [80, 14, 66]]);
    /// Doubt is what stands out.
    pub(super) const CONFIDENCE: Self =
        Self(&[[150, 16, 52], [226, 74, 54], [246, 172, 70], [132, 196, 160], [44, 112, 182]]);

    pub(super) fn at(self, value: f64) -> String {
        let position = value.clamp(0.0, 1.0) * (self.0.len() - 1) as f64;
        let step = (position as usize).min(self.0.len() - 2);
        let [red, green, blue] = [0, 1, 2].map(|channel| {
            let (from, to) =
                (f64::from(self.0[step][channel]), f64::from(self.0[step + 1][channel]));
            (from + (position - step as f64) * (to - from)).round() as u8
        });
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}
