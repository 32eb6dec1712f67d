//! AnnData's tables, `obs` and `var`, in each form that anndata has written.
//!
//! | anndata | a table | a categorical column's names |
//! |---|---|---|
//! | 0.14, on request | a group of numbered columns | as in 0.8 |
//! | 0.8 and later | a group of columns | `categories`, beside `codes` in the column's group |
//! | 0.7 | a group of columns | `__categories/COLUMN` in the table |
//! | earlier | one array of records | `uns/COLUMN_categories` |

use faer::Mat;
use hdf5_pure::{CompoundMember, Datatype};

use super::array::Array;
use super::heap;
use super::number::NumberType;
use super::store::{Item, Store};
use crate::error::check_shape;
use crate::io::Fault;
use crate::io::annotations::{Column, Kind};
use crate::matrix::{DenseMatrix, Matrix};

/// A table. Its columns are read as text, in which a missing value is empty.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub(super) store: &'a Store,
    pub(super) name: &'a str,
}

enum Values {
    Text(Vec<String>, Kind),
    Numbers(Vec<f64>, Kind),
}

impl Frame<'_> {
    /// The names of the rows.
    pub(super) fn index(self) -> Result<Vec<String>, Fault> {
        let index = self.index_item()?;
        let index =
            index.ok_or_else(|| Fault::Unsupported(format!("{} has no index", self.name)))?;
        Ok(self.read(&index)?.values)
    }

    /// The names of the columns other than the index.
    pub(super) fn columns(self) -> Result<Vec<String>, Fault> {
        Ok(self.column_items()?.into_iter().map(|item| item.name).collect())
    }

    pub(super) fn column(self, name: &str) -> Result<Column, Fault> {
        match self.column_items()?.iter().find(|item| item.name == name) {
            Some(item) => self.read(item),
            None => Err(Fault::not_found("label column", name, self.columns()?)),
        }
    }

    /// The table's parts, whatever they hold.
    pub(super) fn items(self) -> Result<Vec<Item>, Fault> {
        if self.store.is_group(self.name) || !self.store.has(self.name) {
            return self.store.items(self.name);
        }
        let records = self.store.array(self.name)?;
        Ok(fields(&records).iter().map(|field| self.item(&field.name)).collect())
    }

    /// A table of numbers.
    pub(super) fn matrix(self) -> Result<Matrix, Fault> {
        let read = |item: &Item| self.store.array(&item.path)?.numbers();
        let columns =
            self.column_items()?.iter().map(read).collect::<Result<Vec<Vec<f64>>, _>>()?;
        let rows = columns.iter().map(Vec::len).min().unwrap_or(0);
        Ok(Mat::from_fn(rows, columns.len(), |row, column| columns[column][row]).into())
    }

    fn item(self, name: &str) -> Item {
        Item { name: name.to_owned(), path: format!("{}/{name}", self.name) }
    }

    fn column_items(self) -> Result<Vec<Item>, Fault> {
        let (mut items, index) = (self.items()?, self.index_item()?.map(|index| index.path));
        items.retain(|item| Some(&item.path) != index.as_ref() && item.name != "__categories");
        Ok(items)
    }

    fn index_item(self) -> Result<Option<Item>, Fault> {
        let Some(index) = self.store.attribute(self.name, &["_index", "df:index"])? else {
            return Ok(self
                .items()?
                .into_iter()
                .next()
                .filter(|_| !self.store.is_group(self.name)));
        };
        Ok(match index.as_u64() {
            Some(place) => self.items()?.into_iter().nth(place as usize),
            None => index.as_str().map(|name| self.item(name)),
        })
    }

    fn read(self, Item { name: column, path }: &Item) -> Result<Column, Fault> {
        let (values, categories) = if !self.store.is_group(self.name) {
            (self.field(column)?, format!("uns/{column}_categories"))
        } else if self.store.has(&format!("{path}/codes")) {
            (self.values(&format!("{path}/codes"))?, format!("{path}/categories"))
        } else {
            (self.values(path)?, format!("{}/__categories/{column}", self.name))
        };
        let (values, kind) = match values {
            Values::Numbers(codes, _) if self.store.has(&categories) => {
                let names = self.values(&categories)?.into_text().0;
                let name = |code: f64| match names.get(code as usize) {
                    _ if code < 0.0 => Ok(String::new()),
                    Some(name) => Ok(name.clone()),
                    None => Err(Fault::damaged(format_args!("{column} has no category {code}"))),
                };
                (codes.into_iter().map(name).collect::<Result<_, _>>()?, Kind::Category)
            }
            values => values.into_text(),
        };
        Ok(Column { name: column.clone(), values, kind })
    }

    /// A field that holds several numbers in each record, as the oldest files keep embeddings.
    pub(super) fn field_matrix(self, name: &str) -> Result<DenseMatrix<f64>, Fault> {
        let rows = self.store.array(self.name)?.rows();
        match self.field(name)? {
            Values::Numbers(values, _) => {
                Ok(DenseMatrix::from_rows(rows, values.len() / rows.max(1), values)?)
            }
            Values::Text(..) => Err(unreadable(name)),
        }
    }

    /// An array, or a group of `values` with a `mask` over the missing ones.
    fn values(self, path: &str) -> Result<Values, Fault> {
        if !self.store.is_group(path) {
            return Values::of(&self.store.array(path)?);
        }
        let (mut text, kind) =
            Values::of(&self.store.array(&format!("{path}/values"))?)?.into_text();
        let mask: Vec<u32> = self.store.array(&format!("{path}/mask"))?.numbers()?;
        check_shape("entries of a column's mask", text.len(), mask.len())?;
        text.iter_mut().zip(mask).filter(|(_, mask)| *mask != 0).for_each(|(text, _)| text.clear());
        Ok(Values::Text(text, kind))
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
                return Ok(Values::Text(cells.into_iter().map(text).collect(), Kind::Text));
            }
            Datatype::VariableLength { .. } => {
                return Ok(Values::Text(heap::strings(records.path(), &cells)?, Kind::Text));
            }
            Datatype::Array { base_type, .. } => base_type,
            scalar => scalar,
        };
        let number = NumberType::of(datatype).ok_or_else(|| unreadable(name))?;
        let mut numbers = vec![0.0; cells.len() * size / number.size()];
        number.decode(&mut cells.concat(), &mut numbers);
        Ok(Values::Numbers(numbers, kind_of_numbers(datatype)))
    }
}

impl Values {
    fn of(array: &Array<'_>) -> Result<Self, Fault> {
        Ok(match array.datatype() {
            // h5py stores a boolean as an enumeration of FALSE and TRUE.
            Datatype::Enumeration { .. } => {
                let text = |flag: i64| if flag == 0 { "False" } else { "True" }.to_owned();
                Self::Text(array.numbers()?.into_iter().map(text).collect(), Kind::Flag)
            }
            Datatype::FixedPoint(_) | Datatype::FloatingPoint(_) => {
                Self::Numbers(array.numbers()?, kind_of_numbers(array.datatype()))
            }
            _ => Self::Text(array.strings()?, Kind::Text),
        })
    }

    fn into_text(self) -> (Vec<String>, Kind) {
        match self {
            Self::Text(text, kind) => (text, kind),
            Self::Numbers(numbers, kind) => {
                // R's missing integer is the least of 32 bits.
                let is_missing = |x: f64| x.is_nan() || x == f64::from(i32::MIN);
                let text = |x: f64| if is_missing(x) { String::new() } else { x.to_string() };
                (numbers.into_iter().map(text).collect(), kind)
            }
        }
    }
}

fn kind_of_numbers(datatype: &Datatype) -> Kind {
    if matches!(datatype, Datatype::FloatingPoint(_)) { Kind::Real } else { Kind::Integer }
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
