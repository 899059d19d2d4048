from gdviz.cli import console

console()
