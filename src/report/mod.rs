//! One self-contained HTML page about a clustering or a classification.
//!
//! | page | what it shows |
//! |---|---|
//! | [clustering](Report::clustering) | maps by cluster, batch, true class and stability; the levels; a dot plot of markers; each cluster's size, depth, mitochondrial share and make-up by batch; the clusters against the truth |
//! | [classification](Report::classification) and [predictions](Report::predictions) | maps by class, batch and confidence; groups of no known class; key genes; a dot plot of markers; the spread of the confidences; the least certain samples; and of a classification, the cross-validated confusion matrix |
//!
//! Both give the settings and the notices. A page has no script and loads nothing, every name in
//! it is escaped, and each figure has a link that saves it as SVG. Its size has a bound at any size
//! of input: a map draws about 20,000 samples, with at least 40 from each group, and only the 100
//! largest groups are shown.
//!
//! ```
//! use simlearn::{cluster::Mpssc, report::Report, simulate::Counts};
//!
//! let cells = Counts::default().samples(150).genes(300).types(3).generate(0)?;
//! let found = Mpssc::default().fit(cells.matrix())?;
//! let page = Report::new(cells.matrix()).title("Three types").clustering(&found, None)?;
//! assert!(page.contains("<h1>Three types</h1>"));
//! # Ok::<(), simlearn::Error>(())
//! ```

mod atlas;
mod classification;
mod clustering;
mod depth;
mod figure;
mod genes;
mod legend;
mod page;
mod palette;
mod text;

use std::borrow::Cow;
use std::fmt::Display;

use faer::MatRef;

use crate::context::Observer;
use crate::data::Data;
use crate::error::{check_enough, check_parameter, check_shape};
use crate::markers::{MarkerSearch, Markers};
use crate::preprocess::{Features, Preparation, PrincipalComponents, Scale, Scaling};
use crate::{Context, Result};
use atlas::Atlas;
use genes::Genes;
use legend::Legend;
use page::Fact;

/// Named classes, and the class of each sample that has one.
#[derive(Clone, Copy, Debug)]
pub struct Classes<'a> {
    names: &'a [String],
    labels: &'a [Option<usize>],
}

impl<'a> Classes<'a> {
    /// Takes the names, and each sample's class as a position among them.
    ///
    /// # Errors
    ///
    /// If a label has no name.
    pub fn new(names: &'a [String], labels: &'a [Option<usize>]) -> Result<Self> {
        for &label in labels.iter().flatten() {
            let allowed = format_args!("below {}, the number of class names", names.len());
            check_parameter("a label", label as f64, label < names.len(), allowed)?;
        }
        Ok(Self { names, labels })
    }
}

/// The data that a page is about, and what to call things.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    data: Data<'a>,
    title: String,
    gene_names: Option<&'a [String]>,
    sample_names: Option<&'a [String]>,
    batches: Option<Classes<'a>>,
    map: Option<Coordinates<'a>>,
    markers: Option<&'a Markers>,
    scaling: Option<Scaling>,
    settings: Vec<Fact>,
    notices: Vec<String>,
    context: Context,
}

#[derive(Clone, Debug)]
struct Coordinates<'a> {
    name: String,
    values: MatRef<'a, f64>,
}

impl<'a> Report<'a> {
    /// A report on this expression matrix, with samples as rows.
    pub fn new(data: impl Into<Data<'a>>) -> Self {
        Self {
            data: data.into(),
            title: "Expression data".to_owned(),
            gene_names: None,
            sample_names: None,
            batches: None,
            map: None,
            markers: None,
            scaling: None,
            settings: Vec::new(),
            notices: Vec::new(),
            context: Context::default(),
        }
    }

    /// Sets the page's heading, such as the name of the input.
    #[must_use]
    pub fn title(mut self, title: impl Display) -> Self {
        self.title = title.to_string();
        self
    }

    /// Names the columns. By default they have the data's names, or are numbered from 0.
    #[must_use]
    pub fn gene_names(mut self, names: &'a [String]) -> Self {
        self.gene_names = Some(names);
        self
    }

    /// Names the rows. By default samples are numbered from 0.
    #[must_use]
    pub fn sample_names(mut self, names: &'a [String]) -> Self {
        self.sample_names = Some(names);
        self
    }

    /// Names the batches. By default those of the data are numbered.
    #[must_use]
    pub fn batches(mut self, batches: Classes<'a>) -> Self {
        self.batches = Some(batches);
        self
    }

    /// Draws the maps at the first two columns of `coordinates`, such as a file's own UMAP, and
    /// credits them to `name`. By default the report lays out the samples itself.
    #[must_use]
    pub fn map(mut self, name: impl Display, coordinates: MatRef<'a, f64>) -> Self {
        self.map = Some(Coordinates { name: name.to_string(), values: coordinates });
        self
    }

    /// Uses these markers of the result's labels. By default the report searches for them.
    #[must_use]
    pub fn markers(mut self, markers: &'a Markers) -> Self {
        self.markers = Some(markers);
        self
    }

    /// Sets how the data reach log scale, for the markers and the map that the report finds itself.
    /// By default they are taken to be on the scale that the fit took them to be on.
    #[must_use]
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.scaling = Some(scaling);
        self
    }

    /// Lists a setting, ahead of those that the result records.
    #[must_use]
    pub fn setting(mut self, name: impl Display, value: impl Display) -> Self {
        self.settings.push(Fact::new(name.to_string(), value));
        self
    }

    /// Lists a notice, ahead of the result's own.
    #[must_use]
    pub fn notice(mut self, notice: impl Display) -> Self {
        self.notices.push(notice.to_string());
        self
    }

    /// Sets the seed of the map. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.context = self.context.seed(seed);
        self
    }

    /// Sets the observer, which is told of progress and can cancel.
    #[must_use]
    pub fn observer(mut self, observer: impl Observer + 'static) -> Self {
        self.context = self.context.observer(observer);
        self
    }

    /// Refuses parts that are not about the same samples and genes.
    fn check(&self, labels: &[Option<usize>], classes: Option<Classes>) -> Result<()> {
        let (samples, genes) = (self.data.nrows(), self.data.ncols());
        check_shape("labels in the result, one for each sample", samples, labels.len())?;
        let optional = [
            ("classes, one for each sample", samples, classes.map(|classes| classes.labels.len())),
            ("batches, one for each sample", samples, self.batches.map(|own| own.labels.len())),
            ("sample names", samples, self.sample_names.map(<[_]>::len)),
            ("gene names", genes, self.gene_names.map(<[_]>::len)),
            ("genes among the markers", genes, self.markers.map(Markers::gene_count)),
            ("rows of the map", samples, self.map.as_ref().map(|map| map.values.nrows())),
        ];
        for (what, expected, found) in optional {
            check_shape(what, expected, found.unwrap_or(expected))?;
        }
        self.map
            .iter()
            .try_for_each(|map| check_enough("columns in the map", map.values.ncols(), 2))
    }

    /// The caller's scaling, or else the scale of the fit, if that read these data.
    fn scaling_or(&self, fitted: Option<Scale>) -> Scaling {
        let like_fit = fitted.map(|scale| Scaling::default().scale(scale));
        self.scaling.or(like_fit).unwrap_or_default()
    }

    fn genes(&self, labels: &[Option<usize>], scaling: Scaling) -> Result<Genes<'_>> {
        let search = MarkerSearch::default().scaling(scaling);
        let markers = match self.markers {
            Some(markers) => Cow::Borrowed(markers),
            None => Cow::Owned(search.find_in(self.data.clone(), labels, &self.context.clone())?),
        };
        Ok(Genes { markers, names: self.symbols() })
    }

    fn symbols(&self) -> Option<&[String]> {
        self.gene_names.or_else(|| Some(self.data.genes()?.symbols()))
    }

    fn batch_legend(&self) -> Option<Legend<'_>> {
        let numbers = || self.data.batches().map(|own| own.membership().iter().copied().map(Some));
        let named = self.batches.map(|batches| Legend::new(batches.labels, batches.names));
        named
            .or_else(|| Some(Legend::numbered(Vec::from_iter(numbers()?))))
            .map(Legend::colored_apart)
    }

    /// The caller's map, or else a layout of the result's features, or else of the data's own.
    fn atlas(
        &self,
        features: Option<&Features>,
        scaling: Scaling,
        legend: &Legend,
    ) -> Result<Atlas> {
        let cx = &self.context.clone();
        match (&self.map, features) {
            (Some(map), _) => Ok(Atlas::given(&map.name, map.values, legend, cx)),
            (None, Some(features)) => Atlas::of(features, legend, cx),
            (None, None) => {
                let steps = Preparation::from(PrincipalComponents::default().scaling(scaling));
                match steps.fit(&self.data, cx) {
                    Err(crate::Error::TooFew { .. }) => {
                        let origin = faer::Mat::zeros(self.data.nrows(), 2);
                        Ok(Atlas::given("a single sample", origin.as_ref(), legend, cx))
                    }
                    prepared => Atlas::of(&prepared?.features, legend, cx),
                }
            }
        }
    }

    /// The headline figures that every page starts with.
    fn size(&self) -> Vec<Fact> {
        let (samples, genes) = (self.data.nrows(), self.data.ncols());
        let batches = self.data.batches().map(|batches| ("batches", batches.count()));
        let sizes = [("samples", samples), ("genes", genes)].into_iter().chain(batches);
        sizes.map(|(name, count)| Fact::new(name, text::count(count))).collect()
    }
}
