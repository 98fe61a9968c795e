//! Reads JavaScript and TypeScript, for their JSX and their strings.

use std::mem::replace;
use std::ops::Range;
use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};
use oxc_syntax::scope::ScopeFlags;

use crate::outline::{Attribute, Import, Outline, Part, Role, Tag, Usage, Value};
use crate::spelling::Spelling;

/// The parser and the visitor recurse, on a stack that input must not overflow.
const MAX_DEPTH: usize = 100;

/// `reserved` are the characters that would end the script, where it lies in markup.
pub(super) fn read(
    outline: &mut Outline,
    source: &str,
    range: Range<usize>,
    kind: SourceType,
    reserved: &'static str,
) {
    let (code, allocator) = (&source[range.clone()], Allocator::default());
    if nests_too_deeply(code) {
        outline.faults += 1;
        return;
    }
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    let parsed = Parser::new(&allocator, code, kind).with_options(options).parse();
    outline.faults += parsed.diagnostics.len();
    let context = Context { tag: None, key: None, usage: Usage::Value };
    Reader {
        outline,
        source,
        start: range.start,
        reserved,
        scope: Vec::new(),
        depth: 0,
        parent: None,
        context,
    }
    .visit_program(&parsed.program);
}

fn nests_too_deeply(code: &str) -> bool {
    let mut depth = 0_usize;
    code.bytes().any(|byte| {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_DEPTH
    })
}

struct Reader<'r> {
    outline: &'r mut Outline,
    source: &'r str,
    /// Where the script begins in the source.
    start: usize,
    reserved: &'static str,
    scope: Vec<Rc<str>>,
    depth: usize,
    parent: Option<usize>,
    context: Context,
}

/// What a string met now would be.
#[derive(Clone)]
struct Context {
    tag: Option<usize>,
    key: Option<String>,
    usage: Usage,
}

impl Reader<'_> {
    fn range(&self, span: Span) -> Range<usize> {
        self.start + span.start as usize..self.start + span.end as usize
    }

    fn within(&mut self, context: Context, visit: impl FnOnce(&mut Self)) {
        let outer = replace(&mut self.context, context);
        visit(self);
        self.context = outer;
    }

    fn under_key(&mut self, key: Option<String>, visit: impl FnOnce(&mut Self)) {
        self.within(Context { tag: self.context.tag, key, usage: Usage::Value }, visit);
    }

    fn in_scope(&mut self, name: Option<&str>, visit: impl FnOnce(&mut Self)) {
        let length = self.scope.len();
        self.scope.extend(name.map(Rc::from));
        visit(self);
        self.scope.truncate(length);
    }

    fn add_quoted(&mut self, span: Span, spelling: impl Fn(char) -> Spelling) {
        let (range, Context { tag, key, usage }) = (self.range(span), self.context.clone());
        let Some(quote) = self.source.get(range.clone()).and_then(|written| written.chars().next()) else {
            return;
        };
        let inside = range.start + 1..range.end - 1;
        if let Some(phrase) = self.outline.add_phrase(self.source, inside, spelling(quote), usage, tag) {
            self.outline.phrases[phrase].key = key;
        }
    }

    fn add_string(&mut self, span: Span) {
        let reserved = self.reserved;
        self.add_quoted(span, |quote| Spelling::String { quote, reserved });
    }

    fn add_tag(&mut self, name: String, role: Role, start_tag: Span, whole: Span) -> usize {
        let (start_tag, end, parent) = (self.range(start_tag), self.range(whole).end, self.parent);
        self.outline.tags.push(Tag {
            name,
            role,
            start_tag,
            end,
            parent,
            scope: self.scope.clone(),
            ..Tag::default()
        });
        self.outline.tags.len() - 1
    }

    fn add_attribute(&mut self, tag: usize, attribute: &JSXAttribute) {
        let name = self.source[self.range(attribute.name.span())].to_owned();
        let is_shown = self.outline.tags[tag].role == Role::Component;
        let context = Context { tag: is_shown.then_some(tag), key: Some(name.clone()), usage: Usage::Value };
        let mut value = Value::Computed(Vec::new());
        match &attribute.value {
            Some(JSXAttributeValue::StringLiteral(string)) => {
                let range = self.range(string.span);
                let letters =
                    Spelling::Markup { quote: None }.letters(self.source, range.start + 1..range.end - 1);
                value = Value::Fixed(letters.iter().map(|letter| letter.shown).collect());
                if is_shown && name != "className" {
                    let spelling = |quote| Spelling::Markup { quote: Some(quote) };
                    self.within(context, |reader| reader.add_quoted(string.span, spelling));
                }
            }
            Some(code) if name != "className" => {
                self.within(context, |reader| reader.visit_jsx_attribute_value(code));
            }
            _ => {}
        }
        self.outline.tags[tag].attributes.push(Attribute { name, value });
    }

    /// There is one part for each of the children that React gets.
    fn add_children(&mut self, tag: usize, children: &[JSXChild]) {
        let outer = self.parent.replace(tag);
        self.depth += 1;
        for child in children.iter().take(if self.depth > MAX_DEPTH { 0 } else { usize::MAX }) {
            let (range, next_tag) = (self.range(child.span()), self.outline.tags.len());
            let context = Context { tag: Some(tag), key: None, usage: Usage::Value };
            self.within(context, |reader| reader.visit_jsx_child(child));
            let part = match child {
                JSXChild::Text(text) => {
                    let spelling = Spelling::Markup { quote: None };
                    match self.outline.add_phrase(self.source, range, spelling, Usage::Content, Some(tag)) {
                        Some(phrase) => Part::Phrase(phrase),
                        None if text.value.contains('\n') => continue,
                        None => Part::Text,
                    }
                }
                JSXChild::Element(_) | JSXChild::Fragment(_) => Part::Tag(next_tag),
                JSXChild::ExpressionContainer(code) if !code.expression.is_expression() => continue,
                _ => Part::Hole(range.start),
            };
            self.outline.tags[tag].parts.push(part);
        }
        self.depth -= 1;
        self.parent = outer;
    }
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        self.depth += 1;
        if self.depth <= MAX_DEPTH {
            walk::walk_expression(self, expression);
        }
        self.depth -= 1;
    }

    fn visit_jsx_element(&mut self, element: &JSXElement<'a>) {
        let head = &element.opening_element;
        let is_element =
            matches!(head.name, JSXElementName::Identifier(_) | JSXElementName::NamespacedName(_));
        let name = self.source[self.range(head.name.span())].to_owned();
        let role = match &*name {
            "Fragment" | "React.Fragment" => Role::Fragment,
            _ if is_element => Role::Element,
            _ => Role::Component,
        };
        let tag = self.add_tag(name, role, head.span, element.span);
        for item in &head.attributes {
            match item {
                JSXAttributeItem::Attribute(attribute) => self.add_attribute(tag, attribute),
                JSXAttributeItem::SpreadAttribute(spread) => {
                    // It may override any of those before it.
                    let tag = &mut self.outline.tags[tag];
                    tag.spreads = true;
                    tag.attributes.iter_mut().for_each(|earlier| earlier.value = Value::Computed(Vec::new()));
                    self.visit_expression(&spread.argument);
                }
            }
        }
        self.add_children(tag, &element.children);
    }

    fn visit_jsx_fragment(&mut self, fragment: &JSXFragment<'a>) {
        let tag = self.add_tag(String::new(), Role::Fragment, fragment.opening_fragment.span, fragment.span);
        self.add_children(tag, &fragment.children);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let callee = &self.source[self.range(call.callee.span())];
        if let ("createElement" | "React.createElement", Some(first)) = (callee, call.arguments.first()) {
            let (name, role) = match first {
                Argument::StringLiteral(name) => (name.value.to_string(), Role::Element),
                other => (self.source[self.range(other.span())].to_owned(), Role::Dynamic),
            };
            let tag = self.add_tag(name, role, Span::new(call.span.start, first.span().end), call.span);
            self.outline.tags[tag].spreads = true;
        }
        self.visit_expression(&call.callee);
        let context = Context { usage: Usage::Argument, ..self.context.clone() };
        self.within(context, |reader| reader.visit_arguments(&call.arguments));
    }

    fn visit_string_literal(&mut self, string: &StringLiteral<'a>) {
        self.add_string(string.span);
    }

    fn visit_template_literal(&mut self, template: &TemplateLiteral<'a>) {
        if template.expressions.is_empty() {
            self.add_string(template.span);
        }
        self.visit_expressions(&template.expressions);
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        let key = property.key.static_name().map(String::from);
        self.under_key(key, |reader| reader.visit_expression(&property.value));
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        let name = declarator.id.get_identifier_name().map(|name| name.to_string());
        self.in_scope(name.clone().as_deref(), |reader| {
            reader.under_key(name, |reader| walk::walk_variable_declarator(reader, declarator));
        });
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        let name = function.id.as_ref().map(|id| id.name.as_str());
        self.in_scope(name, |reader| {
            reader.under_key(None, |reader| walk::walk_function(reader, function, flags));
        });
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        self.in_scope(class.id.as_ref().map(|id| id.name.as_str()), |reader| walk::walk_class(reader, class));
    }

    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        let name = import.specifiers.iter().flatten().find_map(|specifier| match specifier {
            ImportDeclarationSpecifier::ImportDefaultSpecifier(default) => {
                Some(default.local.name.to_string())
            }
            _ => None,
        });
        self.outline.imports.push(Import { name, from: import.source.value.to_string() });
    }

    // The strings of what follows are never shown.

    fn visit_binary_expression(&mut self, binary: &BinaryExpression<'a>) {
        for side in [&binary.left, &binary.right] {
            if !(binary.operator.is_equality() && side.is_string_literal()) {
                self.visit_expression(side);
            }
        }
    }

    fn visit_switch_case(&mut self, case: &SwitchCase<'a>) {
        self.visit_statements(&case.consequent);
    }

    fn visit_computed_member_expression(&mut self, member: &ComputedMemberExpression<'a>) {
        self.visit_expression(&member.object);
    }

    fn visit_tagged_template_expression(&mut self, tagged: &TaggedTemplateExpression<'a>) {
        self.visit_expressions(&tagged.quasi.expressions);
    }

    fn visit_directive(&mut self, _: &Directive<'a>) {}

    fn visit_ts_type(&mut self, _: &TSType<'a>) {}
}
