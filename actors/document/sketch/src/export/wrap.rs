//! Breaks text into lines without a font, from the widths that Arial and Helvetica share.
//! The canvas's `wrap.js` does the same sums.

pub(super) const LINE_HEIGHT: f64 = 1.3;

pub(super) fn width(text: &str, size: f64, bold: bool) -> f64 {
    let em = |letter| match letter {
        'i' | 'j' | 'l' | '\'' | '|' => 0.23,
        ' ' | 'f' | 't' | 'I' | '.' | ',' | ':' | ';' | '!' | '/' => 0.28,
        'r' | '-' | '(' | ')' => 0.34,
        'c' | 'k' | 's' | 'v' | 'x' | 'y' | 'z' => 0.5,
        'm' | 'M' | 'W' | '@' | '%' => 0.88,
        'w' | 'A'..='Z' => 0.7,
        '\u{2e80}'.. => 1.0,
        _ => 0.56,
    };
    text.chars().map(em).sum::<f64>() * size * if bold { 1.07 } else { 1.0 }
}

/// The lines that fit, of which there is always room for one. An ellipsis stands for the rest.
pub(super) fn wrap(text: &str, room: [f64; 2], size: f64, bold: bool) -> Vec<String> {
    let most = ((room[1] / (size * LINE_HEIGHT) + 0.35) as usize).max(1);
    let fits = |line: &str| width(line.trim_end(), size, bold) <= room[0] + 1.0;
    let mut lines = Vec::new();
    for paragraph in text.trim().split('\n') {
        // The running width spares measuring a line again until it is nearly full.
        let (mut line, mut used) = (String::new(), 0.0);
        for letter in paragraph.chars() {
            line.push(letter);
            used += width(letter.encode_utf8(&mut [0; 4]), size, bold);
            if lines.len() > most {
                break;
            }
            if used > room[0] && !fits(&line) {
                let last = line.len() - letter.len_utf8();
                let cut = line.rfind(' ').map_or(last, |space| space + 1);
                if cut > 0 {
                    lines.push(line.drain(..cut).as_str().trim_end().to_owned());
                    used = width(&line, size, bold);
                }
            }
        }
        lines.push(line);
    }
    if lines.len() > most {
        lines.truncate(most);
        let last = &mut lines[most - 1];
        while !fits(&format!("{last}…")) && last.pop().is_some() {}
        last.push('…');
    }
    lines
}
