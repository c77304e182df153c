"""Local rewrite rules, by family. `passes.simplify` applies them."""
