//! What a reader or a job decided, left out or could not do.

use std::fmt;
use std::path::PathBuf;

use crate::stage::Stage;

/// Something that a reader or a job did about its input, or could not do, which its user should know.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// An `.h5ad` file holds these matrices beside the one read.
    OtherLayers(Vec<String>),
    /// 10x data hold features of these types too, which were left out.
    OtherFeatureTypes(Vec<String>),
    /// Where the samples were taken to be, in a file that does not say.
    Orientation {
        /// The side.
        samples_in: SamplesIn,
        /// Why.
        evidence: Evidence,
    },
    /// This many lines of titles or comments above a table were skipped.
    Preamble(usize),
    /// The columns of a table with these headings describe its rows, and are not values.
    AnnotationColumns(Vec<String>),
    /// The lines of a table that start like this are comments, totals or further headers.
    SkippedRows(Vec<String>),
    /// A file of labels lists these names, which no sample has.
    UnknownSamples(Vec<String>),
    /// A file of labels does not list these samples.
    UnlistedSamples(Vec<String>),
    /// A Matrix Market file took its names from these files, known by their lengths.
    NameFiles(Vec<PathBuf>),
    /// These parts of the input have the names of results, and gained `_input` in the output.
    Renamed(Vec<String>),
    /// These parts of the inputs are not in the `.h5ad` output.
    NotCarried(Vec<String>),
    /// Marker genes and depths come from this layer, which is nearer to counts than the one read.
    CountsLayer(String),
    /// There are no marker genes, because all samples are in one group.
    OneGroup,
    /// This many groups have no gene that is higher in them than in the others.
    NoMarkers(usize),
    /// These classes differ only in letter case, spaces or underscores, and were kept apart.
    AlikeClasses(Vec<String>),
    /// The rows or columns of a matrix have no names, and were numbered.
    Unnamed {
        /// Whether the samples have none.
        samples: bool,
        /// Whether the genes have none.
        genes: bool,
    },
    /// This many samples hold no value but zero, and are left unassigned.
    EmptySamples(usize),
    /// Samples with almost nothing in them are left unassigned.
    EmptyDroplets {
        /// How many.
        samples: usize,
        /// The fewest genes detected in a sample that was kept.
        min_genes: usize,
    },
    /// This many missing values were filled with their gene's mean.
    MissingValues(usize),
    /// This many genes were left out, because a block of samples has no values for them.
    UnmeasuredGenes(usize),
    /// New data lack some of the genes that a model uses, and each was given its fitted mean.
    AbsentGenes {
        /// How many they lack.
        absent: usize,
        /// How many the model uses.
        wanted: usize,
    },
    /// This many counts were negative, and were taken for zero.
    NegativeCounts(usize),
    /// This many samples repeat another, and share its label.
    Duplicates(usize),
    /// This many samples lie far from all others, and are left unassigned.
    Outliers(usize),
    /// This many samples are left unassigned because no class fits them better than the others.
    Undecided(usize),
    /// This many samples are left unassigned because they are plainly of no known class.
    OfNoClass(usize),
    /// A group of like samples seems to be of no known class, and has low confidence.
    NovelGroup {
        /// How many.
        samples: usize,
        /// The name of the class that they resemble most.
        nearest: String,
    },
    /// A label that only marks the samples to classify was not taken as a class.
    Placeholder {
        /// The label.
        word: String,
        /// How many samples have it.
        samples: usize,
    },
    /// The similarity graph has more pieces than there are clusters, so some pieces share one.
    Disconnected {
        /// The number of pieces.
        pieces: usize,
    },
    /// The samples are too few for more than this many clusters to be tried.
    CountLimited(usize),
    /// Sinkhorn scaling stopped before the row sums reached 1.
    UnsettledScaling {
        /// The largest distance of a row sum from 1.
        error: f64,
    },
    /// A solver reached its iteration limit before its tolerance.
    IterationLimit(Stage),
}

impl Notice {
    /// Whether a result could mislead someone who has not seen this: samples or data were left out, a table is empty, or a
    /// matrix was left unnamed or read by custom alone. The program prints these even with `--quiet`.
    pub fn is_warning(&self) -> bool {
        matches!(
            self,
            Self::Orientation { evidence: Evidence::Custom, .. }
                | Self::Unnamed { .. }
                | Self::OneGroup
                | Self::NoMarkers(_)
                | Self::NotCarried(_)
                | Self::EmptySamples(_)
                | Self::EmptyDroplets { .. }
                | Self::Outliers(_)
                | Self::Undecided(_)
                | Self::OfNoClass(_)
                | Self::NovelGroup { .. }
                | Self::Placeholder { .. }
        )
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherLayers(names) => write!(f, "other layers in the file: {}", listed(names)),
            Self::OtherFeatureTypes(names) => {
                write!(f, "feature types left out: {}", listed(names))
            }
            Self::Orientation { samples_in, evidence } => {
                write!(f, "samples were taken from the {samples_in}, {evidence}")
            }
            Self::Preamble(lines) => write!(f, "lines skipped above the table: {lines}"),
            Self::AnnotationColumns(names) => {
                write!(f, "columns not taken as values: {}", first_of(names, 8))
            }
            Self::SkippedRows(names) => {
                write!(f, "lines not taken as rows: {}", first_of(names, 3))
            }
            Self::UnknownSamples(names) => {
                write!(f, "labelled names that match no sample: {}", first_of(names, 3))
            }
            Self::UnlistedSamples(names) => {
                write!(f, "samples that the labels do not list: {}", first_of(names, 3))
            }
            Self::NameFiles(files) => {
                let names = files
                    .iter()
                    .flat_map(|file| file.file_name())
                    .map(|name| name.display().to_string());
                write!(f, "names were taken from {}", listed(&Vec::from_iter(names)))
            }
            Self::Renamed(parts) => {
                write!(f, "kept with \"_input\" after their names: {}", listed(parts))
            }
            Self::NotCarried(parts) => {
                write!(f, "not carried over from the input: {}", listed(parts))
            }
            Self::CountsLayer(name) => {
                write!(f, "markers and depths were taken from the layer {name:?}")
            }
            Self::OneGroup => f.write_str(
                "there are no markers, because one group has nothing to be compared with; to split \
                 a single cluster, raise the resolution or give a number of clusters",
            ),
            Self::NoMarkers(groups) => write!(
                f,
                "groups with no gene higher than in the others, and so no markers: {groups}; they \
                 may be of low quality, or of one type with another, so check their depth or ask for \
                 fewer clusters"
            ),
            Self::AlikeClasses(names) => {
                write!(f, "classes that look alike were kept apart: {}", listed(names))
            }
            Self::Unnamed { samples, genes } => {
                let sides = match (samples, genes) {
                    (true, true) => "samples and genes",
                    (true, false) => "samples",
                    (false, _) => "genes",
                };
                write!(f, "no names were found for the {sides}, so they were numbered")
            }
            Self::EmptySamples(n) => write!(f, "empty samples left unassigned: {n}"),
            Self::EmptyDroplets { samples, min_genes } => write!(
                f,
                "nearly empty samples left unassigned: {samples} (the others have at least {min_genes} genes)"
            ),
            Self::MissingValues(n) => write!(f, "missing values filled with the gene's mean: {n}"),
            Self::UnmeasuredGenes(n) => {
                write!(f, "genes left out because a block of samples lacks them: {n}")
            }
            Self::AbsentGenes { absent, wanted } => write!(
                f,
                "the data lack {absent} of the model's {wanted} genes, which were given their means"
            ),
            Self::NegativeCounts(n) => write!(f, "negative counts taken for zero: {n}"),
            Self::Duplicates(n) => {
                write!(f, "samples that repeat another and share its label: {n}")
            }
            Self::Outliers(n) => write!(f, "samples far from all others left unassigned: {n}"),
            Self::Undecided(n) => write!(f, "samples that favour no class left unassigned: {n}"),
            Self::OfNoClass(n) => {
                write!(f, "samples unlike every known class left unassigned: {n}")
            }
            Self::NovelGroup { samples, nearest } => write!(
                f,
                "a group of {samples} samples may be of a class that has no label; the nearest class is {nearest:?}"
            ),
            Self::Placeholder { word, samples } => {
                write!(f, "samples labelled {word:?} were taken to have no label: {samples}")
            }
            Self::Disconnected { pieces } => write!(
                f,
                "the samples fall into {pieces} unconnected pieces, so unrelated samples share a cluster; ask for {pieces} clusters or more to keep them apart"
            ),
            Self::CountLimited(n) => write!(
                f,
                "with so few samples no more than {n} clusters were tried; give the number if you expect more"
            ),
            Self::UnsettledScaling { error } => {
                write!(f, "a kernel's row sums stayed up to {error:.1e} from 1")
            }
            Self::IterationLimit(stage) => write!(f, "the iteration limit was reached in {stage}"),
        }
    }
}

/// Where a table has its samples. Its genes run the other way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SamplesIn {
    /// One sample in each row.
    Rows,
    /// One sample in each column, as GEO, R and 10x have it.
    Columns,
}

impl fmt::Display for SamplesIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Rows { "rows" } else { "columns" })
    }
}

/// What showed which side of a table has the samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// The caller said so.
    Choice,
    /// The names in a file of labels.
    Labels,
    /// Names such as barcodes and Ensembl identifiers, or the numbers of names.
    Names,
    /// A heading such as `sample` or `class`.
    Header,
    /// Nothing did, and samples are columns by custom.
    Custom,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Choice => "as asked",
            Self::Labels => "going by the labels",
            Self::Names => "going by the names",
            Self::Header => "going by the header",
            Self::Custom => "as is customary",
        })
    }
}

/// The names to choose from, for a message.
pub(crate) fn listed(names: &[String]) -> String {
    first_of(names, 30)
}

/// The first `most` names in quotes, and the number of the others.
pub(crate) fn first_of(names: &[String], most: usize) -> String {
    let shown: Vec<String> = names.iter().take(most).map(|name| format!("{name:?}")).collect();
    match names.len() {
        0 => "none".to_owned(),
        all if all <= most => shown.join(", "),
        all => format!("{} and {} more", shown.join(", "), all - most),
    }
}
