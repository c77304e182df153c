"""Shape rules, by family. `passes.inference` applies them."""
