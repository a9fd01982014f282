//! What a title or a heading says once for every row under it.

use super::look::{is_company, is_made_of, is_place};
use crate::job::names::{company, find_classes};
use crate::job::text::{fold, pattern, undecorated, without_brackets};
use crate::job::{Cleaner, Evidence, Field, Record, RecruitmentType};

const LONGEST_HEADING: usize = 200;

/// Later headings are closer to the rows, and win.
pub fn read_heading(shared: &mut Record, heading: &str, cleaner: Cleaner<'_>) {
    let heading = fold(heading);
    let text = undecorated(
        &pattern!("^(?:[一二三四五六七八九十]+|[0-9]{1,2})[、.] ?|^[(（][一二三四五六七八九十0-9]+[)）] ?|^附[件表] ?[0-9]*[:： ]*").replace(&heading, ""),
    );
    if text.len() > LONGEST_HEADING {
        return;
    }
    let words = cleaner.dictionaries;
    let mut said = Record::default();
    let mut fill = |field: Field, value: &str| _ = cleaner.fill(&mut said, field, value, Evidence::quote(&*heading));
    let name = without_brackets(&text.replace(['【', '】'], ""));
    let name = name.trim();

    // A heading that lists several rounds says nothing about one row.
    let mut rounds = Record::default();
    let unbracketed = text.replace(['（', '）'], "");
    if cleaner.fill(&mut rounds, Field::RecruitmentTypes, &unbracketed, Evidence::quote(""))
        && rounds.recruitment_types.len() == 1
    {
        fill(Field::RecruitmentTypes, &unbracketed);
    } else if !find_classes(&text).is_empty() {
        fill(Field::GraduationYears, &text);
    }
    if let Some(class) = pattern!("(20[0-9]{2}) ?(?:年度)? ?(?:校园招聘|校招)").captures(&text) {
        fill(Field::GraduationYears, &class[1]);
    }
    if let Some(least) = pattern!("(?:大专|专科|本科|硕士|博士)(?:研究生)?及以上").find(&text) {
        fill(Field::Education, least.as_str());
    }
    if is_made_of(&words.company_types, name) {
        if words.company_types.find(name).all(|kind| Some(kind.value) == words.company_types.first(name)) {
            fill(Field::CompanyType, name);
        }
    } else if is_place(name, cleaner) && !is_company(name) && !name.contains(['招', '表']) {
        fill(Field::Locations, name);
    } else {
        let announcer = pattern!("(?:20[0-9]{2} ?(?:年度?|届)|[0-9]{2}届|公开|招聘|诚聘|岗位|职位).*$");
        // The rows of a form above the table: 单位名称 星河机械 联系电话 ….
        let labels = pattern!(
            "^(?:招聘|用人)?(?:单位|公司|企业)(?:名称)?[:： ]+| (?:联系|电话|地址|(?:单位|公司|企业)[性地]).*$"
        );
        let named = labels.replace_all(&text, "");
        let employer = company(
            &announcer.replace(named.trim_start_matches(|c: char| c.is_ascii_digit() || "年度届 ".contains(c)), ""),
        );
        let is_a_host = pattern!("招聘会|见面会|双选").is_match(&text);
        // 游戏公司 and 各大银行 are kinds of employer.
        let is_a_kind = pattern!("^.{2,3}公司$|^(?:互联网|各|部分|知名)|[&、/]|所属|下属|直属").is_match(&employer);
        let careers_page = pattern!(
            "^Careers at ([A-Z][^|]{1,40}?)(?: [-–—|] |$)|^(?:加入我们|人才招聘|招贤纳士|招聘(?:信息|职位)) ?[-–—|_] ?([^-–—|_]+)$"
        );
        let owner = careers_page.captures(&text).and_then(|parts| parts.iter().skip(1).flatten().next());
        if let Some(owner) = owner.map(|name| name.as_str()).filter(|name| name.is_ascii() || is_company(name)) {
            fill(Field::Company, owner);
        } else if is_company(&employer) && !is_a_kind && !is_a_host {
            fill(Field::Company, &employer);
        }
    }
    // 校招正式批 under 秋招 is still the autumn's.
    if said.recruitment_types == [RecruitmentType::Campus] && shared.recruitment_types.iter().any(|it| it.has_season())
    {
        said.clear(Field::RecruitmentTypes);
    }
    for &field in Field::ALL.iter().filter(|&&field| said.has(field)) {
        shared.copy(field, &said);
    }
}

/// A list's first sentence often says which class it is for. If it names several, it may point to other lists.
pub fn read_introduction(shared: &mut Record, prose: &str, cleaner: Cleaner<'_>) {
    let first = prose.lines().find(|line| !line.starts_with('#') && line.contains(char::is_alphabetic));
    let Some(first) = first.filter(|line| line.len() <= LONGEST_HEADING) else { return };
    if let ([class], false) = (&find_classes(first)[..], shared.has(Field::GraduationYears)) {
        cleaner.fill(shared, Field::GraduationYears, &first[class.range.clone()], Evidence::quote(first));
    }
}
