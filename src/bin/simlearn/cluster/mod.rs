//! `simlearn cluster`.

mod method;

use clap::Args;
use simlearn::cluster::Clustering;
use simlearn::io::SampleTable;
use simlearn::metrics::Agreement;

use crate::Common;
use crate::console::{Console, line, preview};
use crate::extras::{Extras, Subject};
use crate::failure::Failure;
use crate::input::Input;
use crate::options::name_of;
use crate::result::{self, Basis};
use method::{Method, Settings};

#[derive(Args)]
#[command(after_help = "\
Examples:
  simlearn cluster pbmc.h5ad -o clusters.csv
  simlearn cluster filtered_feature_bc_matrix -o clusters.csv --markers markers.csv --report report.html
  simlearn cluster control/ treated/ -o clusters.csv
  simlearn cluster study.h5ad --batch donor -o clusters.csv
  simlearn cluster atlas.h5ad --embedding X_harmony --resolution 1 -o clusters.csv
  simlearn cluster counts.csv.gz -k 11 --method published --truth types.csv")]
pub(crate) struct Options {
    #[command(flatten)]
    input: Input,
    /// Cluster this embedding of an .h5ad file, such as a batch-corrected one
    #[arg(long, value_name = "OBSM_KEY", conflicts_with_all = ["genes", "components"])]
    embedding: Option<String>,
    /// Score the clusters against these classes, which the method does not see
    #[arg(long, value_name = "COLUMN|FILE")]
    truth: Option<String>,
    /// Add the columns coarse and fine: fewer and more clusters, nested with the others
    #[arg(long)]
    levels: bool,
    /// Add the column stability, from eight more fits on subsamples
    #[arg(long)]
    stability: bool,
    #[command(flatten)]
    extras: Extras,
    #[command(flatten)]
    settings: Settings,
}

pub(crate) fn run(options: &Options, common: &Common, console: &Console) -> Result<(), Failure> {
    let steps = options
        .settings
        .steps(options.levels)?
        .stability(options.stability)
        .seed(common.seed)
        .observer(console.clone());
    options.settings.scaling.check(&options.embedding)?;
    let sinks = options.extras.sinks(common)?;
    let mut input = options.input.clone();
    let reads_only_embedding =
        options.embedding.is_some() && !sinks.has_extras() && sinks.anndata().is_none();
    if reads_only_embedding {
        input.layer = options.embedding.as_ref().map(|key| format!("obsm/{key}"));
    }
    let loaded = input.load(options.truth.as_deref(), &sinks, console)?;
    loaded.announce(console);
    let study = &loaded.study;

    let found = match &options.embedding {
        None => steps.fit(study)?,
        Some(_) if reads_only_embedding => steps.fit_embedding(study)?,
        Some(key) => steps.fit_embedding(study.batched(&study.embedding(key)?)?)?,
    };
    announce(&found, console);
    let mut table = SampleTable::new(study.samples()).clusters("cluster", found.labels());
    // AnnData has room for every level, so it always gets them.
    if options.levels || sinks.anndata().is_some() && options.settings.method == Method::Default {
        let (coarse, fine) = (found.coarse(), found.fine());
        console.say(
            "levels",
            format_args!("{} coarse, {} fine", coarse.cluster_count(), fine.cluster_count()),
        );
        table = table.clusters("coarse", coarse.labels()).clusters("fine", fine.labels());
    }
    if let Some(stability) = found.stability() {
        let figures =
            Vec::from_iter(stability.clusters().iter().map(|figure| format!("{figure:.2}")));
        console.say("stability", preview(&figures, figures.len()));
        table = table.numbers("stability", stability.samples().iter().copied());
    } else if options.stability {
        console.print(line(
            "warning",
            "no stability: three quarters of the samples are too few to cluster",
        ));
    }
    let basis =
        found.features().map_or(Basis::Input(options.settings.scaling.scaling()), Basis::Fit);
    result::write(table, &loaded, basis, &sinks, common, console)?;
    if let Some(truth) = &loaded.labels {
        console.print(scores(truth.codes(), found.labels())?);
    }

    let subject =
        Subject::of(&loaded, name_of(options.settings.method), options.settings.scaling.scaling());
    subject.write_clustering(&found, &sinks, common, console)
}

pub(crate) fn announce(found: &Clustering, console: &Console) {
    found.scale().into_iter().for_each(|scale| console.say("scale", scale));
    console.notes(found.notices());
    let (count, sizes) = (found.cluster_count(), preview(found.cluster_sizes(), 20));
    console.say("clusters", format_args!("{count} (sizes {sizes})"));
}

pub(crate) fn scores(truth: &[Option<usize>], found: &[Option<usize>]) -> Result<String, Failure> {
    let text = match Agreement::of(truth, found)? {
        None => "none, since no sample has a true class".to_owned(),
        Some(scores) => format!(
            "ARI {:.3}, NMI {:.3} (geometric), purity {:.3}",
            scores.adjusted_rand_index, scores.normalized_mutual_information, scores.purity
        ),
    };
    Ok(line("scores", text))
}
