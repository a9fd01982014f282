//! A page's characters, as their fonts spell them.

use memchr::memmem;
use pdf_oxide::PdfDocument;
use pdf_oxide::extractors::TextExtractor;
use pdf_oxide::layout::TextChar;

/// Chrome marks with this each character that shares its glyph with a radical, such as 工 and 人. The parser takes the
/// UTF-8 of what it gives for codes of the font, so the mark is spoiled here. Radicals are folded later.
const REPLACEMENT: &[u8] = b"/ActualText";

pub fn of(pdf: &PdfDocument, page: usize) -> Option<Vec<TextChar>> {
    let mut content = pdf.get_page_content_data(page).unwrap_or_default();
    let marks: Vec<usize> = memmem::find_iter(&content, REPLACEMENT).collect();
    if marks.is_empty() {
        return pdf.extract_chars(page).ok();
    }
    marks.into_iter().for_each(|at| content[at + 1] = b'_');
    let (sheet, mut extractor) = (pdf.get_page(page).ok()?, TextExtractor::new());
    let resources = sheet.as_dict()?.get("Resources")?;
    extractor.set_page_index(page as u32);
    extractor.set_resources(resources.clone());
    extractor.set_document(pdf);
    pdf.load_fonts_public(resources, &mut extractor).ok()?;
    extractor.extract_owned(&content).ok()
}
