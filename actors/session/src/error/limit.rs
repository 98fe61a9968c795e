/// One bound, with the words that its refusal needs.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub name: &'static str,
    pub most: usize,
    pub of_what: &'static str,
}

impl Limit {
    pub(crate) const fn new(name: &'static str, most: usize, of_what: &'static str) -> Self {
        Self { name, most, of_what }
    }

    pub(crate) fn check(self, count: usize) -> super::Result<()> {
        if count <= self.most { Ok(()) } else { Err(self.exceeded_by(count)) }
    }

    pub(crate) fn exceeded_by(self, count: usize) -> super::Error {
        super::Error::Limit { limit: self, count }
    }
}
