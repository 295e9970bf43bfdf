"""Has cvc5 check what `spoons verify --smtlib DIR` wrote: `python -m tests.second_opinion DIR`.

It imports nothing from the project, so it can be read and trusted by itself.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cvc5


def answer(path):
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("strict-parsing", "true")
    solver.setOption("tlimit-per", "600000")
    parser = cvc5.InputParser(solver, symbols)
    parser.setFileInput(cvc5.InputLanguage.SMT_LIB_2_6, str(path))
    output = ""
    while not (command := parser.nextCommand()).isNull():
        output += command.invoke(solver, symbols)
    return output.strip()


def main(folder):
    files = sorted(Path(folder).glob("*.smt2"), key=lambda file: -file.stat().st_size)
    with ProcessPoolExecutor() as pool:
        answers = dict(zip(files, pool.map(answer, files), strict=True))
    doubts = {file: said for file, said in answers.items() if said != "unsat"}
    for file, said in doubts.items():
        print(f"{file}: {said}")
    print(
        f"cvc5 {cvc5.__version__}: {len(files) - len(doubts):,} of {len(files):,} files are unsat"
    )
    return 0 if files and not doubts else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
