//! GCT 1.2 and 1.3: a version, the sizes, then a table parted by tabs, with genes in rows.
//!
//! Version 1.2 has one column of descriptions after the names. Version 1.3 says how many columns
//! describe the genes, and how many rows below the header describe the samples.

use super::blocks::Text;
use super::fields::{LINES, Line, is_comment};
use super::layout::{Layout, Role};
use super::number::Notation;
use super::table::Table;
use crate::io::annotations::Column;
use crate::io::{Dataset, Fault, Format, Reader, SamplesIn};

/// How cmapPy and cmapR write a missing annotation.
const MISSING: &str = "-666";

pub(super) fn read(text: Text, options: &Reader) -> Result<Dataset, Fault> {
    options.require(SamplesIn::Columns, Format::Gct)?;
    let head = &text.head;
    let mut lines = head.lines(b'\t').skip(1).filter(|l| !is_comment(l.record) || l.filled() > 1);
    let mut next = || lines.next().ok_or_else(|| Fault::damaged("it ends within its header"));
    let (sizes, header) = (next()?, next()?);
    let numbers = sizes.record.split([' ', '"', '\t']).filter(|size| !size.is_empty());
    let numbers: Option<Vec<usize>> = numbers.map(|n| Some(n.parse::<u32>().ok()? as _)).collect();
    let (genes, samples, gene_facts, sample_facts) = match numbers.as_deref() {
        Some(&[genes, samples]) => (genes, samples, 1, 0),
        Some(&[genes, samples, columns, rows]) => (genes, samples, columns, rows),
        _ => return Err(head.fault(sizes.record, "expected the sizes, parted by tabs")),
    };
    let (first_value, width) = (1 + gene_facts, 1 + gene_facts + samples);
    if header.width() != width {
        let found = header.width().saturating_sub(first_value);
        let problem = format_args!("the file promises {samples} samples, but names {found}");
        return Err(head.fault(header.record, problem));
    }
    let (mut facts, mut body) = (Vec::new(), head.end_of(header.record));
    for _ in 0..sample_facts {
        let line = next()?;
        let cells = (first_value..width).map(|column| line.cell(column));
        let values = cells.map(|cell| if cell == MISSING { "" } else { cell }.to_owned()).collect();
        facts.push(Column::new(line.cell(0), values));
        body = head.end_of(line.record);
    }
    let rows: Vec<Line<'_>> = lines.take(LINES).collect();
    let values = rows.iter().flat_map(|row| row.cells.iter().skip(first_value).map(|cell| &**cell));
    let layout = Layout {
        delimiter: b'\t',
        may_end_early: true,
        notation: Notation::new(options.decimal, b'\t', values),
        headings: header.cells[..width].iter().map(|cell| cell.to_string()).collect(),
        roles: [vec![Role::Name], vec![Role::Annotation; gene_facts], vec![Role::Value; samples]]
            .concat(),
        body,
        notes: Vec::new(),
    };
    let mut table = Table::parse(text, layout)?;
    let found = table.sides.rows.len();
    if !(found..=found + table.skipped.len()).contains(&genes) {
        return Err(Fault::damaged(format_args!("it promises {genes} rows, but has {found}")));
    }
    let gene_facts = table.sides.annotations.iter_mut().flat_map(|column| &mut column.values);
    gene_facts.filter(|fact| *fact == MISSING).for_each(String::clear);
    let data = table.into_dataset(Format::Gct, SamplesIn::Columns)?;
    Ok(Dataset { annotations: Box::new(facts), ..data })
}
