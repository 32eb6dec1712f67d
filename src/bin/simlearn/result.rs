//! The main result: a table of the samples, as CSV or within an `.h5ad` file.

use simlearn::faer::Mat;
use simlearn::io::{H5ad, SampleTable};
use simlearn::preprocess::{Features, Preparation, PrincipalComponents, Scaling};
use simlearn::{Context, Error, layout};

use crate::Common;
use crate::console::Console;
use crate::failure::Failure;
use crate::input::Loaded;
use crate::sink::Sinks;

/// What the components and the map of an `.h5ad` file are made from.
pub(crate) enum Basis<'a> {
    Fit(&'a Features),
    /// A classifier's features serve its known classes, so the input is prepared on its own.
    Input(Scaling),
}

pub(crate) fn write<'a>(
    table: SampleTable<'a>,
    loaded: &'a Loaded,
    basis: Basis<'_>,
    sinks: &Sinks,
    common: &Common,
    console: &Console,
) -> Result<(), Failure> {
    let table = loaded.with_inputs(table);
    let Some(output) = sinks.anndata() else {
        return sinks.write_result(console, |out| table.write(out));
    };
    let cx = Context::default().seed(common.seed).observer(console.clone());
    let features = match basis {
        Basis::Fit(features) => features.clone(),
        Basis::Input(scaling) => {
            let steps = Preparation::from(PrincipalComponents::default().scaling(scaling));
            match steps.fit(&loaded.study, &cx) {
                // A single sample has no components and no map.
                Err(Error::TooFew { .. }) => {
                    console.notes(&H5ad::new(&loaded.study).write(&table, output)?);
                    return Ok(());
                }
                prepared => prepared?.features,
            }
        }
    };
    let (rows, values) = (features.rows(), features.values());
    let component = |sample: usize, axis| rows[sample].map_or(f64::NAN, |row| values[(row, axis)]);
    let components = Mat::from_fn(rows.len(), values.ncols(), component);
    let map = layout::map(&features, &cx)?;
    console.doing("writing");
    let file = H5ad::new(&loaded.study).embedding("X_pca", components.as_ref());
    console.notes(&file.embedding("X_umap", map.as_ref()).write(&table, output)?);
    Ok(())
}
