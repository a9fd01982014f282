//! PDF files. A page's text and tables are rebuilt from where its characters and ruled lines stand; a page without
//! usable text is drawn as a picture.

mod annotations;
mod characters;
mod grid;
mod lines;
mod margins;

use pdf_oxide::elements::PathOperation;
use pdf_oxide::rendering::{RenderOptions, render_page_fit};
use pdf_oxide::{Error, PdfDocument};

use self::annotations::Annotations;
use self::grid::Rule;
use self::lines::Glyph;
use self::margins::Margins;
use super::{Unreadable, ticks};
use crate::document::{Block, Document, Format, Picture, Row};

const MAX_PAGES: usize = 500;
const MAX_SCANNED_PAGES: usize = 20;

pub fn read(bytes: &[u8]) -> Result<Document, Unreadable> {
    // The parser would recover the first pages of a file that was cut short, and show the rest as blank.
    let last = |mark: &[u8]| bytes.windows(mark.len()).rposition(|window| window == mark);
    if last(b"startxref").max(last(b"%%EOF")) < last(b" obj") {
        return Err(refusal(Error::UnexpectedEof));
    }
    let pdf = PdfDocument::from_bytes(bytes.to_vec()).map_err(refusal)?;
    // Many files are encrypted only to forbid editing, and open with the empty password.
    if pdf.is_encrypted() && !pdf.is_authenticated() && !pdf.authenticate(b"").unwrap_or(false) {
        return Err(refusal(Error::EncryptedPdf));
    }
    let pages = pdf.page_count().map_err(refusal)?;
    if pages > MAX_PAGES {
        return Err(Unreadable(phrase!(
            "This PDF has {pages} pages, and the limit is {MAX_PAGES}. Send only the pages with the jobs.",
            "这个 PDF 有 {pages} 页，上限是 {MAX_PAGES} 页。请只发包含岗位的那几页。"
        )));
    }

    let mut document = Document::new(Format::Pdf, Vec::new());
    let (mut scanned, mut unread, mut margins) = (0, Vec::new(), Margins::default());
    for page in 0..pages {
        if let Some(blocks) = typeset(&pdf, page, &mut margins) {
            append(&mut document.blocks, blocks);
        } else if let Some(picture) = (scanned < MAX_SCANNED_PAGES).then(|| draw(&pdf, page)).flatten() {
            scanned += 1;
            document.blocks.push(Block::Picture(picture));
        } else {
            unread.push(page + 1);
        }
    }
    if unread.len() == pages {
        return Err(refusal(Error::UnexpectedEof));
    }
    if let Some(first) = unread.first() {
        let count = unread.len();
        document.notes.push(phrase!(
            "{count} of the pages were not read, the first being page {first}: they are damaged, or past the limit of \
             {MAX_SCANNED_PAGES} scanned pages. Send them separately.",
            "有 {count} 页没有读取（最早是第 {first} 页）：它们已损坏，或超过了 {MAX_SCANNED_PAGES} 页扫描件的上限。请单独发送。"
        ));
    }
    Ok(document)
}

fn refusal(error: Error) -> Unreadable {
    Unreadable(match error {
        Error::EncryptedPdf => phrase!(
            "This PDF is protected by a password. Send a copy without one, or a screenshot.",
            "这个 PDF 有密码保护。请发去掉密码的版本，或发截图。"
        ),
        _ => phrase!(
            "This PDF is damaged. Export it again, or send a screenshot.",
            "这个 PDF 已损坏。请重新导出，或发截图。"
        ),
    })
}

/// `None` when the page's text cannot be trusted to be its content.
fn typeset(pdf: &PdfDocument, page: usize, margins: &mut Margins) -> Option<Vec<Block>> {
    let mut characters = characters::of(pdf, page)?;
    characters.iter_mut().for_each(|c| c.char = drawn(&c.font_name, c.char));
    let paths = pdf.extract_paths(page).unwrap_or_default();
    let visible = characters.iter().filter(|c| !c.char.is_whitespace()).count();
    let garbled = characters.iter().filter(|c| is_garbled(c.char)).count();
    let has_scan =
        || pdf.page_image_handles(page).is_ok_and(|images| images.iter().any(|i| i.width.max(i.height) >= 400));
    // Text that was converted to outlines leaves a path for each letter.
    if garbled * 4 > visible || (visible < 60 && (paths.len() > 100 || has_scan())) {
        return None;
    }

    // Turn the page so that most of its text runs left to right, with y growing downwards.
    let quarter = |degrees: f32| ((degrees / 90.0).round() as i32).rem_euclid(4);
    let count = |turn| characters.iter().filter(|c| quarter(c.rotation_degrees) == turn).count();
    let turn = (0..4).rev().max_by_key(|&turn| count(turn)).unwrap_or(0);
    let upright = |x: f32, y: f32| match turn {
        0 => (x, -y),
        1 => (y, x),
        2 => (-x, y),
        _ => (-y, -x),
    };

    let annotations = Annotations::of(pdf, page);
    let mut glyphs = characters
        .iter()
        // Slanted text is a watermark.
        .filter(|c| (c.rotation_degrees - 90.0 * turn as f32 + 10.0).rem_euclid(360.0) < 20.0 && !is_garbled(c.char))
        .map(|c| {
            let (x, y) = upright(c.origin_x, c.origin_y);
            let inner = (c.origin_x + c.advance_width / 2.0, c.origin_y + 1.0);
            let (link, is_struck) = (annotations.link_at(inner), annotations.strikes(inner));
            let size = c.font_size.abs().max(1.0);
            // Turned text comes without widths. Too wide a guess is safe, as it invents no spaces.
            let width = if turn == 0 { c.advance_width } else { size * if c.char.is_ascii() { 0.8 } else { 1.0 } };
            let is_bold = c.font_weight.is_bold() || c.font_name.contains("Bold");
            Glyph { character: c.char, x, y, width, size, link, is_bold, is_struck, entry: None }
        })
        .collect();
    if let Some((_, bottom, _, top)) = pdf.get_page_media_box(page).ok().filter(|_| turn == 0) {
        margins.drop_repeats(&mut glyphs, -top, -bottom);
    }
    annotations.fill_in(&mut glyphs, upright);

    let mut rules = Vec::new();
    for path in &paths {
        let mut line = |from: (f32, f32), to: (f32, f32)| {
            rules.extend(Rule::between(upright(from.0, from.1), upright(to.0, to.1)));
        };
        // A filled shape is a rule only when it is thin; a wide one is shading.
        let is_drawn = |width: f32, height: f32| path.stroke_color.is_some() || width.abs().min(height.abs()) < 3.0;
        let (mut start, mut pen) = ((0.0, 0.0), (0.0, 0.0));
        for operation in &path.operations {
            let to = match *operation {
                PathOperation::LineTo(x, y) => (x, y),
                PathOperation::ClosePath => start,
                PathOperation::MoveTo(x, y) => {
                    (start, pen) = ((x, y), (x, y));
                    continue;
                }
                PathOperation::CurveTo(.., x, y) => {
                    pen = (x, y);
                    continue;
                }
                PathOperation::Rectangle(x, y, width, height) => {
                    let corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)];
                    corners.windows(2).filter(|_| is_drawn(width, height)).for_each(|side| line(side[0], side[1]));
                    continue;
                }
            };
            if is_drawn(path.bbox.width, path.bbox.height) {
                line(pen, to);
            }
            pen = to;
        }
    }
    Some(grid::arrange(glyphs, rules))
}

/// Word draws its bullets from symbol fonts, with characters that mean nothing elsewhere.
fn drawn(font: &str, c: char) -> char {
    match ticks::drawn(font, c) {
        '\u{f0b7}' => '•',
        '\u{f000}'..='\u{f0ff}' if font.contains("ingdings") => '•',
        c => c,
    }
}

/// What a font without a usable character map turns into.
fn is_garbled(c: char) -> bool {
    c == char::REPLACEMENT_CHARACTER || ('\u{e000}'..='\u{f8ff}').contains(&c) || (c.is_control() && !c.is_whitespace())
}

fn draw(pdf: &PdfDocument, page: usize) -> Option<Picture> {
    // A long poster needs its width more than a sheet of paper needs its height.
    let (left, bottom, right, top) = pdf.get_page_media_box(page).ok()?;
    let height = if (top - bottom).abs() > 2.0 * (right - left).abs() { 8000 } else { 2000 };
    let image = render_page_fit(pdf, page, 2000, height, &RenderOptions::default().as_jpeg(90)).ok()?;
    Some(Picture(image.data.into()))
}

/// Adds a page's blocks, continuing a table that the page break cut.
fn append(blocks: &mut Vec<Block>, page: Vec<Block>) {
    let mut page = page.into_iter().peekable();
    if let (Some(Block::Table(above)), Some(Block::Table(below))) = (blocks.last_mut(), page.peek_mut())
        && above.rows.last().map(|row| row.cells.len()) == below.rows.first().map(|row| row.cells.len())
    {
        let repeated =
            below.rows.iter().take(3).take_while(|row| above.rows.iter().take(4).any(|it| it.cells == row.cells));
        let first = repeated.count();
        if let (Some(last), Some(row)) = (above.rows.last_mut(), below.rows.get(first))
            && is_rest_of(row, last)
        {
            let rest = below.rows.remove(first).cells;
            last.cells.iter_mut().zip(rest).for_each(|(cell, rest)| lines::unwrap_onto(&mut cell.text, &rest.text));
        }
        let before = above.rows.len() as u32;
        below.rows.iter_mut().zip(before + 1..).for_each(|(row, number)| row.number = number);
        above.rows.append(&mut below.rows);
        page.next();
    }
    blocks.extend(page);
}

/// Only the cells that are long enough to wrap run over onto the next page. A row whose first cells are merged with
/// those above has blanks too, so the cells must be few, or one must plainly have been cut short.
fn is_rest_of(row: &Row, above: &Row) -> bool {
    let filled = || row.cells.iter().zip(&above.cells).filter(|(cell, _)| !cell.text.is_empty());
    let is_cut_short = |text: &str| text.ends_with(['、', '，']) || text.rfind(['(', '（']) > text.rfind([')', '）']);
    let are_few = filled().count() * 2 < row.cells.len() && filled().all(|(_, above)| above.text.len() >= 18);
    filled().all(|(cell, _)| !cell.merged)
        && (are_few || (filled().count() < row.cells.len() && filled().any(|(_, above)| is_cut_short(&above.text))))
}
