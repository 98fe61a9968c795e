interface:
  display_name: agentic-html
  short_description: Edit a page from a person's notes, or draw a wireframe with them
policy:
  allow_implicit_invocation: true
