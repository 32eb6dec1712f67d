//! An `.h5ad` file in the making, in the encodings of AnnData's on-disk specification.

use std::path::Path;

use hdf5_pure::{
    AttrValue, Dataset, DatasetBuilder, Datatype, EnumTypeBuilder, File, FileAccessProperties,
    FileBuilder, MaxExtent, SyncPolicy, make_f32_type, make_f64_type, make_i8_type, make_i32_type,
};

use crate::data::{Data, Labels};
use crate::io::annotations::{Column, Kind};
use crate::io::names::count_distinct;
use crate::matrix::Row;

type Result<T> = std::result::Result<T, hdf5_pure::Error>;

/// The numbers in one chunk of an array that is written in pieces.
const CHUNK: u64 = 1 << 14;
/// The numbers that are held before they are written.
pub(super) const PIECE: usize = 1 << 20;

/// How wide the floats of a matrix are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::io) enum Precision {
    Single,
    Double,
}

impl Precision {
    fn datatype(self) -> Datatype {
        if self == Self::Single { make_f32_type() } else { make_f64_type() }
    }

    fn encode(self, value: f64, bytes: &mut Vec<u8>) {
        match self {
            Self::Single => bytes.extend((value as f32).to_le_bytes()),
            Self::Double => bytes.extend(value.to_le_bytes()),
        }
    }
}

pub(in crate::io) struct Draft(File);

impl Draft {
    /// A file that holds nothing yet.
    pub(in crate::io) fn create(path: &Path) -> Result<Self> {
        let mut file = FileBuilder::new();
        encoding("anndata", "0.1.0").into_iter().for_each(|(key, text)| file.set_attr(key, text));
        file.write(path)?;
        Self::open(path)
    }

    pub(super) fn open(path: &Path) -> Result<Self> {
        let access = FileAccessProperties::new().with_sync_policy(SyncPolicy::OnClose);
        File::open_rw_with_options(path, access).map(Self)
    }

    pub(in crate::io) fn finish(self) -> Result<()> {
        self.0.commit()?;
        self.0.close()
    }

    /// Starts `obs` or `var` with the names of its rows.
    pub(in crate::io) fn table(&self, path: &str, index: &[String]) -> Result<()> {
        let name = ("_index", AttrValue::VarLenString("_index".into()));
        self.group(path, encoding("dataframe", "0.2.0").into_iter().chain([name]))?;
        self.strings(&format!("{path}/_index"), index)?;
        self.0.commit()
    }

    /// Adds columns to a table, after those that it has `already`.
    pub(in crate::io) fn columns(
        &self,
        table: &str,
        already: &[String],
        columns: &[Column],
    ) -> Result<()> {
        let mut order = already.to_vec();
        for column in columns {
            self.column(&format!("{table}/{}", column.name), column)?;
            order.push(column.name.clone());
        }
        self.0.group(table)?.set_attr("column-order", AttrValue::VarLenStringArray(order))
    }

    /// Adds to `obsm` a matrix with samples as rows.
    pub(in crate::io) fn embedding(
        &self,
        name: &str,
        data: &Data<'_>,
        precision: Precision,
    ) -> Result<()> {
        if self.0.group("obsm").is_err() {
            self.group("obsm", encoding("dict", "0.1.0"))?;
        }
        self.dense(&format!("obsm/{name}"), data, precision)
    }

    /// The library takes an array of two dimensions only whole, so this makes a copy.
    pub(in crate::io) fn dense(
        &self,
        path: &str,
        data: &Data<'_>,
        precision: Precision,
    ) -> Result<()> {
        let (mut bytes, mut row) = (Vec::new(), Row::default());
        for sample in 0..data.nrows() {
            data.read_row(sample, &mut row);
            let mut values = vec![0.0; data.ncols()];
            row.iter().for_each(|(gene, value)| values[gene] = value);
            values.into_iter().for_each(|value| precision.encode(value, &mut bytes));
        }
        let shape = [data.nrows() as u64, data.ncols() as u64];
        self.array(path, |array| {
            array.with_raw_data(precision.datatype(), bytes, shape[0] * shape[1]).with_shape(&shape)
        })
    }

    /// Writes compressed rows, a piece at a time.
    pub(in crate::io) fn sparse(
        &self,
        path: &str,
        data: &Data<'_>,
        precision: Precision,
    ) -> Result<()> {
        let shape = ("shape", AttrValue::I64Array(vec![data.nrows() as i64, data.ncols() as i64]));
        self.group(path, encoding("csr_matrix", "0.1.0").into_iter().chain([shape]))?;
        let mut stored_values = self.growing(&format!("{path}/data"), precision.datatype())?;
        let mut stored_genes = self.growing(&format!("{path}/indices"), make_i32_type())?;
        let (mut starts, mut genes, mut values) = (vec![0], Vec::new(), Vec::new());
        let mut row = Row::default();
        for sample in 0..data.nrows() {
            data.read_row(sample, &mut row);
            // An input may have its genes in another order than the study.
            let mut entries = Vec::from_iter(row.iter());
            entries.sort_unstable_by_key(|entry| entry.0);
            starts.push(starts[sample] + entries.len() as i64);
            for (gene, value) in entries {
                genes.push(gene as i32);
                precision.encode(value, &mut values);
            }
            if genes.len() >= PIECE || sample + 1 == data.nrows() {
                stored_genes.append(&std::mem::take(&mut genes))?;
                stored_values.append_raw(&std::mem::take(&mut values))?;
            }
        }
        self.array(&format!("{path}/indptr"), |array| array.with_i64_data(&starts))
    }

    /// An empty array that can be appended to.
    pub(super) fn growing(&self, path: &str, datatype: Datatype) -> Result<Dataset> {
        self.0.root().create_dataset(path, |array| {
            array.with_unallocated_storage(datatype, &[0]);
            array.with_maxshape(&[MaxExtent::Unlimited]).with_chunks(&[CHUNK]);
        })?;
        self.0.commit()?;
        self.0.dataset(path)
    }

    fn column(&self, path: &str, Column { values, kind, .. }: &Column) -> Result<()> {
        let missing = Vec::from_iter(values.iter().map(String::is_empty));
        let is_nullable = matches!(kind, Kind::Integer | Kind::Flag) && missing.contains(&true);
        let mut path = path.to_owned();
        if is_nullable {
            let name = if *kind == Kind::Flag { "nullable-boolean" } else { "nullable-integer" };
            self.group(&path, encoding(name, "0.1.0"))?;
            self.flags(&format!("{path}/mask"), missing)?;
            path += "/values";
        }
        match kind {
            Kind::Flag => self.flags(&path, values.iter().map(|value| value == "True")),
            Kind::Integer => self.array(&path, |array| array.with_i64_data(&parsed(values, 0))),
            Kind::Real => self.array(&path, |array| array.with_f64_data(&parsed(values, f64::NAN))),
            // As in anndata, text that never repeats is no category.
            Kind::Text if count_distinct(values) == values.len() => self.strings(&path, values),
            Kind::Text | Kind::Category => {
                let labels = Labels::from_names(values.iter().map(String::as_str));
                let codes = labels.codes().iter().map(|code| code.map_or(-1, |code| code as i32));
                let ordered = ("ordered", AttrValue::U8(0));
                self.group(&path, encoding("categorical", "0.2.0").into_iter().chain([ordered]))?;
                self.strings(&format!("{path}/categories"), labels.classes())?;
                self.array(&format!("{path}/codes"), |array| {
                    array.with_i32_data(&Vec::from_iter(codes))
                })
            }
        }
    }

    /// h5py reads an enumeration of FALSE and TRUE as booleans.
    fn flags(&self, path: &str, flags: impl IntoIterator<Item = bool>) -> Result<()> {
        let boolean = EnumTypeBuilder::with_base(make_i8_type()).value("FALSE", 0).value("TRUE", 1);
        let (boolean, flags) = (boolean.build()?, Vec::from_iter(flags.into_iter().map(u8::from)));
        self.array(path, |array| array.with_enum_u8_data(boolean, &flags))
    }

    fn strings(&self, path: &str, values: &[String]) -> Result<()> {
        let values = Vec::from_iter(values.iter().map(String::as_str));
        self.dataset(path, "string-array", |array| array.with_vlen_strings(&values))
    }

    fn array(&self, path: &str, fill: impl Fill) -> Result<()> {
        self.dataset(path, "array", fill)
    }

    fn dataset(&self, path: &str, kind: &str, fill: impl Fill) -> Result<()> {
        let made = self.0.root().create_dataset(path, |array| {
            encoding(kind, "0.2.0")
                .into_iter()
                .fold(fill(array), |a, (key, text)| a.set_attr(key, text));
        });
        made.map(drop)
    }

    fn group(&self, path: &str, attributes: impl IntoIterator<Item = Attribute>) -> Result<()> {
        let made = self.0.root().create_group_with(path, |group| {
            attributes.into_iter().for_each(|(key, value)| _ = group.set_attr(key, value));
        });
        made.map(drop)
    }
}

type Attribute = (&'static str, AttrValue);

/// Gives an array its values.
trait Fill: FnOnce(&mut DatasetBuilder) -> &mut DatasetBuilder {}
impl<F: FnOnce(&mut DatasetBuilder) -> &mut DatasetBuilder> Fill for F {}

fn encoding(kind: &str, version: &str) -> [Attribute; 2] {
    let text = |text: &str| AttrValue::VarLenString(text.to_owned());
    [("encoding-type", text(kind)), ("encoding-version", text(version))]
}

fn parsed<T: std::str::FromStr + Copy>(values: &[String], missing: T) -> Vec<T> {
    values.iter().map(|value| value.parse().unwrap_or(missing)).collect()
}
