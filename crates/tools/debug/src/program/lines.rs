//! The line table.

use super::{Program, Reader};
use crate::plumbing::Result;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Line {
    /// An index into [`Program::files`].
    pub file: usize,
    pub number: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub address: u64,
    /// Its number is 0 past the end of a function.
    pub line: Line,
    pub is_statement: bool,
    /// The first statement of a function or of an inlined call.
    pub is_entry: bool,
}

/// The names of the files, and the rows.
pub(super) fn read(dwarf: &gimli::Dwarf<Reader>, unit: &gimli::Unit<Reader>) -> Result<(Vec<String>, Vec<Row>)> {
    let Some(table) = unit.line_program.clone() else { return Ok((vec![String::new()], vec![])) };
    let name = |file: &gimli::FileEntry<Reader>| Ok(dwarf.attr_string(unit, file.path_name())?.to_string_lossy().into_owned());
    let files = table.header().file_names().iter().map(name).collect::<Result<_>>()?;
    let (mut rows, mut cursor, mut is_first) = (vec![], table.rows(), true);
    while let Some((_, row)) = cursor.next_row()? {
        let number = row.line().filter(|_| !row.end_sequence()).map_or(0, |line| line.get() as u32);
        rows.push(Row {
            address: row.address(),
            line: Line { file: row.file_index() as usize - 1, number },
            // A function's first row is its prologue, which comes before any statement.
            is_statement: row.is_stmt() && number != 0 && (!is_first || row.prologue_end()),
            is_entry: row.prologue_end(),
        });
        is_first = row.end_sequence();
    }
    rows.sort_by_key(|row| (row.address, row.line.number != 0));
    Ok((files, rows))
}

impl Program {
    pub(crate) fn line_at(&self, address: u64) -> Option<Line> {
        let row = self.rows[..self.rows.partition_point(|row| row.address <= address)].last()?;
        Some(row.line).filter(|line| line.number != 0)
    }

    pub(crate) fn statement_at(&self, address: u64) -> Option<Row> {
        self.statements.binary_search_by_key(&address, |row| row.address).ok().map(|at| self.statements[at])
    }

    /// As in `sort.cmm:12`.
    pub(crate) fn describe_line(&self, line: Line) -> String {
        format!("{}:{}", self.files[line.file], line.number)
    }
}
