//! AnnData's tables, `obs` and `var`, in each form that anndata has written.
//!
//! | anndata | a table | a categorical column's names |
//! |---|---|---|
//! | 0.8 and later | a group of columns | `categories`, beside `codes` in the column's group |
//! | 0.7 | a group of columns | `__categories/COLUMN` in the table |
//! | earlier | one array of records | `uns/COLUMN_categories` |

use hdf5_pure::{CompoundMember, Datatype};

use super::array::Array;
use super::number::NumberType;
use super::store::Store;
use crate::error::check_shape;
use crate::io::Fault;
use crate::matrix::DenseMatrix;

/// A table. Its columns are read as text, in which a missing value is empty.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub(super) store: &'a Store,
    pub(super) name: &'a str,
}

enum Values {
    Text(Vec<String>),
    Numbers(Vec<f64>),
}

impl Frame<'_> {
    /// The names of the rows.
    pub(super) fn index(self) -> Result<Vec<String>, Fault> {
        self.column(&self.index_column()?)
    }

    /// The names of the columns other than the index.
    pub(super) fn columns(self) -> Result<Vec<String>, Fault> {
        let (mut names, index) = (self.members()?, self.index_column()?);
        names.retain(|name| *name != index && name != "__categories");
        Ok(names)
    }

    /// The names of the table's parts, whatever they hold.
    pub(super) fn members(self) -> Result<Vec<String>, Fault> {
        if self.store.is_group(self.name) || !self.store.has(self.name) {
            return self.store.members(self.name);
        }
        let records = self.store.array(self.name)?;
        Ok(fields(&records).iter().map(|field| field.name.clone()).collect())
    }

    pub(super) fn column(self, column: &str) -> Result<Vec<String>, Fault> {
        let (values, categories) = if self.store.is_group(self.name) {
            let path = format!("{}/{column}", self.name);
            if self.store.has(&format!("{path}/codes")) {
                (self.values(&format!("{path}/codes"))?, format!("{path}/categories"))
            } else {
                (self.values(&path)?, format!("{}/__categories/{column}", self.name))
            }
        } else {
            (self.field(column)?, format!("uns/{column}_categories"))
        };
        match values {
            Values::Numbers(codes) if self.store.has(&categories) => {
                let names = self.values(&categories)?.into_text();
                let name = |code: f64| match names.get(code as usize) {
                    _ if code < 0.0 => Ok(String::new()),
                    Some(name) => Ok(name.clone()),
                    None => Err(Fault::damaged(format_args!("{column} has no category {code}"))),
                };
                codes.into_iter().map(name).collect()
            }
            values => Ok(values.into_text()),
        }
    }

    /// A field that holds several numbers in each record, as the oldest files keep embeddings.
    pub(super) fn field_matrix(self, name: &str) -> Result<DenseMatrix<f64>, Fault> {
        let rows = self.store.array(self.name)?.rows();
        match self.field(name)? {
            Values::Numbers(values) => {
                Ok(DenseMatrix::from_rows(rows, values.len() / rows.max(1), values)?)
            }
            Values::Text(_) => Err(unreadable(name)),
        }
    }

    fn index_column(self) -> Result<String, Fault> {
        let name = match self.store.attribute(self.name, &["_index"])? {
            Some(name) => name.as_str().map(str::to_owned),
            None if self.store.is_group(self.name) => None,
            None => self.members()?.into_iter().next(),
        };
        name.ok_or_else(|| Fault::damaged(format_args!("{} has no index", self.name)))
    }

    /// An array, or a group of `values` with a `mask` over the missing ones.
    fn values(self, path: &str) -> Result<Values, Fault> {
        if !self.store.is_group(path) {
            return Values::of(&self.store.array(path)?);
        }
        let mut text = Values::of(&self.store.array(&format!("{path}/values"))?)?.into_text();
        let mask: Vec<u32> = self.store.array(&format!("{path}/mask"))?.numbers()?;
        check_shape("entries of a column's mask", text.len(), mask.len())?;
        text.iter_mut().zip(mask).filter(|(_, mask)| *mask != 0).for_each(|(text, _)| text.clear());
        Ok(Values::Text(text))
    }

    fn field(self, name: &str) -> Result<Values, Fault> {
        let records = self.store.array(self.name)?;
        let field = fields(&records).iter().find(|field| field.name == name);
        let field = field.ok_or_else(|| unreadable(name))?;
        let (start, size) = (field.byte_offset as usize, field.datatype.type_size() as usize);
        let bytes = records.bytes()?;
        let cells: Vec<&[u8]> = (bytes
            .chunks_exact(records.datatype().type_size().max(1) as usize))
        .map(|record| record.get(start..)?.get(..size))
        .collect::<Option<_>>()
        .ok_or_else(|| Fault::damaged(format_args!("{name} lies outside its record")))?;
        let datatype = match &field.datatype {
            Datatype::String { .. } => {
                let text = |cell| String::from_utf8_lossy(cell).trim_end_matches('\0').to_owned();
                return Ok(Values::Text(cells.into_iter().map(text).collect()));
            }
            Datatype::Array { base_type, .. } => base_type,
            scalar => scalar,
        };
        let number = NumberType::of(datatype).ok_or_else(|| unreadable(name))?;
        let mut numbers = vec![0.0; cells.len() * size / number.size()];
        number.decode(&mut cells.concat(), &mut numbers);
        Ok(Values::Numbers(numbers))
    }
}

impl Values {
    fn of(array: &Array<'_>) -> Result<Self, Fault> {
        Ok(match array.datatype() {
            // h5py stores a boolean as an enumeration of FALSE and TRUE.
            Datatype::Enumeration { .. } => {
                let text = |flag: i64| if flag == 0 { "False" } else { "True" }.to_owned();
                Self::Text(array.numbers()?.into_iter().map(text).collect())
            }
            Datatype::FixedPoint(_) | Datatype::FloatingPoint(_) => Self::Numbers(array.numbers()?),
            _ => Self::Text(array.strings()?),
        })
    }

    fn into_text(self) -> Vec<String> {
        match self {
            Self::Text(text) => text,
            Self::Numbers(numbers) => numbers.iter().map(f64::to_string).collect(),
        }
    }
}

fn fields<'a>(records: &'a Array<'_>) -> &'a [CompoundMember] {
    match records.datatype() {
        Datatype::Compound { members, .. } => members,
        _ => &[],
    }
}

fn unreadable(field: &str) -> Fault {
    Fault::Unsupported(format!("{field} has a type that cannot be read; save the file again"))
}
