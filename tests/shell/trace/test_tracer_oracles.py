"""Holds the tracer to real bash. The only programs in these lines are harmless markers."""

import pytest

from tests.shell.syntax.reader_lines import lines
from tests.shell.trace.tracer_oracles import ShellWithShells, calls_of, fill, hold, printed_by_q0, randoms
from verzeta_cli.shell.values import is_exact

sizes = pytest.mark.parametrize("examples", [150, pytest.param(4000, marks=pytest.mark.long)])

# Bash runs Q1 in each of these.
INDIRECT = [
    *["x=Q1; $x", "x=Q0; Q0 && x=Q1; $x", 'f() { "$@"; }; f Q1', "eval Q1", "trap Q1 EXIT", "bash -c Q1"],
    *["x='a[$(Q1)]'; echo $((x))", "printf -v 'a[$(Q1)]' 1", "declare 'a[$(Q1)]=1'", "x='$(Q1)'; echo ${x@P}"],
    *["x='a[$(Q1)]'; declare -i y; y=x", "x='a[$(Q1)]'; [[ x -eq 1 ]]", "x='a[$(Q1)]'; echo ${!x}"],
    *["d=Q0; d1=Q1; $d{1,2}", "x='a[$(Q1)]'; echo {$,}[x]", "x='$(Q1)'; echo {$,}{x@P}", "set -- Q0 Q1; shift; $1"],
    *["u=; : ${s:-${u:=Q0}}; ${u:-Q1}", "$(printf Q; printf 1 >&1)", "$(trap 'printf 1' EXIT; printf Q)"],
    *["$(printf Q1; exit; printf 0)", "read x <<<'a[$(Q1)]'; ((x))", "declare -n r=x; x=Q0; r=Q1; $x"],
    *["x=a; Q${#x}", "Q$((1))", "set -o posix; x=Q0; x=Q1 :; $x", "sh -c 'x=Q0; x=Q1 export y; $x'"],
    *["eval() { :; }; set -o posix; eval Q1", "shopt -s xpg_echo; $(echo 'Q\\x31')"],
    # A value gets out of its scope.
    *["x=Q0; f() { export x; }; x=Q1 f; $x", "x=Q0; x=Q1 declare -x x; $x", "f() { local x; ${x:-Q0}; }; x=Q1 f"],
    *[
        "x=Q0; f() { local x=Q2; declare -g x=Q1; }; f; $x",
        "x=Q1; f() { local x=Q2; g; ${x:-Q0}; }; g() { unset x; }; f",
        "x=Q0; f() { local x=Q2; g; }; g() { unset x[0]; x=Q1; }; f; $x",
    ],
    *["x=Q0; f() { x=Q1; local x=Q2; }; f; $x", "x=Q0; f() { Q0 || local x; x=Q1; }; f; $x"],
    *["f() { export x=Q1; local x; }; f; bash -c '${x:-Q0}'", "x=Q0; x=Q2 printf -v x Q1; $x"],
    *["export x=Q1; f() { local x; bash -c '${x:-Q0}'; }; f"],
    *["set -a; x=Q1; bash -c '${x:-Q0}'", "export x=Q0; declare +x x; bash -c '${x:-Q1}'"],
    *["set -- Q0; echo 'set -- Q1' >p; source p; $1", "declare -A x; x=(0 Q1); $x"],
    # `for` and ${x:=…} assign as x=… does.
    *["declare -i x; for x in 'a[$(Q1)]'; do :; done", "declare -i x; : ${x:='a[$(Q1)]'}"],
    *["for PS4 in '$(Q1)'; do set -x; :; done", "x=Q1; readonly x; for x in Q0; do :; done; $x"],
    # Code runs, or changes the state, between any two commands.
    *["x=Q0; trap '$x' ERR; x=Q1; false; x=Q0", "set -E; x=Q0; trap '$x' ERR; (x=Q1; false; x=Q0)"],
    *["x=Q0; trap 'x=Q1' USR1; kill -USR1 $$; $x", "x=Q0; mapfile -C 'x=Q1 #' -c 1 <<<1; $x"],
    *["x=Q0; shopt -s expand_aliases; alias g='$x'\nx=Q1\ng", "x=Q0; command_not_found_handle() { $x; }; x=Q1; g"],
    *["command_not_found_handle() { echo Q1 >p; bash p; }; g", 'cd "$(Q0)"; echo Q1 >p; source p'],
    *["x=Q0; f() { :; }; trap f DEBUG; f() { x=Q1; }; $x", "x=Q0; y=Q0; trap 'x=$y' DEBUG; y=Q1; $x"],
    # What is printed does not arrive.
    *["$(exec >&2; echo Q0) Q1", "$(echo Q0 <missing) Q1", "$(echo Q0 ${u?}) Q1", "$(printf -x Q0) Q1"],
    # A variable is set, or reaches a child, in an unusual way.
    *["((IFS=0)); x=Q10; $x", "x=; y=x; : ${!y:=Q1}; ${x:-Q0}", "x=(Q1 ''); : ${x[1]:=Q0}; $x", "${HOSTTYPE:+Q1}"],
    "export x=Q0; unset x[0]; x=Q2; bash -c '${x:-Q1}'",
    *["export x=Q0; unset x; x=Q2; bash -c '${x:-Q1}'", "export x=Q0; x=(Q2); bash -c '${x:-Q1}'"],
    *["_=Q0; : Q1; eval '$'_"],
    # A name holds a number, or text poses as the stand-in for one.
    *["x1=Q0; declare x$((1))=Q1; $x1", "x=Q1; : $((\ufdd1)); x=Q0\n$x"],
    *["x=Q1; y=$'\\xef\\xb7\\x91'; : $((y)); x=Q0\n$x"],
    # A number is split, a loop is skipped, and quotes are dropped.
    *["x=a; IFS=4; Q${#x}", "x=Q1; for 1 in 1; do x=Q0; done; $x", "Q0 <<E\n${u:-$\"${s#'$(Q1)'}\"}\nE"],
    # A=1 ends with a command that leaves a loop or a function.
    *["x=Q1; for y in 1; do x=Q0 eval break; done; $x", "x=Q1; f() { x=Q0 return; }; f; $x"],
    # An option cannot be worked out.
    *["printf $(Q0)-v 'a[$(Q1)]' 1", "x=Q0; printf $(Q0; echo -v) x Q1; $x"],
    # A declaration fails.
    *[f"x=Q0; {failing} || x=Q1; $x" for failing in ("declare 1=1", "export a-b", "declare -p u", "export -f u")],
    *["x=Q0; readonly y; declare y=1 || x=Q1; $x", "x=Q0; y=(1); declare -A y || x=Q1; $x"],
    # bash finds the script on PATH.
    *["bash Q1", "x=a; bash Q${#x}", "command_not_found_handle() { bash Q1; }; g"],
    # A redirect assigns only in the child.
    *["Q0 <<<${u:=Q2}; ${u:-Q1}", "Q0 <<E\n${u:=Q2}\nE\n${u:-Q1}", "(:) >${u:=o}; ${u:-Q1}", "Q0 {u}>o; ${u:+Q2} Q1"],
    # A loop is left at an item that cannot be worked out.
    *[
        "for x in $(Q0; echo Q1) Q2; do break; done; $x",
        "x=Q0; for y in * 1; do x=Q1; [ $y = 1 ] || break; x=Q2; done; $x",
    ],
    # An error leaves things as they were.
    *["x=Q1; : $((08)); x=Q0\n$x", "x=Q1; : ${x!}; x=Q0\n$x", "x=Q1; a[1]=(2); x=Q0\n$x", "x=Q1; local x=Q0; $x"],
    *["x=Q1; shopt -s failglob; : z*; x=Q0\n$x", "x=Q1; declare -z x=Q0; $x", "x=Q1; unset -n x; ${x:-Q0}"],
    *["set -- Q1; set -z Q0; $1", "$(printf Q1; : ${u?}; printf 0)", "x=Q1; readonly y; y=1; x=Q0\n$x"],
    *["x=Q1; printf -zv x Q0; $x", "x=Q1; printf -v x -z Q0; $x"],
]
HIDDEN_FROM_BASH = ["((Q1))", "[[ 1 || Q1 ]]", "Q0 &>o Q1", "Q0 $'\\'; Q1 #'", "Q0 $[; Q1; ]", "a[; Q1; ]=1"]

# Ĺ is a list, Ć a command, Ś one with no quotes, Ḿ a marker and Ń a variable.
STATE = {
    "Ĺ": ["Ć", "Ć; Ć", "Ć; Ć; Ć", "Ć && Ć", "Ć || Ć; Ć", "! Ć && Ć; Ć", "Ć | Ć; Ć"],
    "Ć": [
        *["Ś"] * 12,
        *["{ Ĺ; }", "( Ĺ )", "if Ĺ; then Ĺ; else Ĺ; fi", "for Ń in Ḿ Ḿ; do Ĺ; done", "case 1 in 1) Ĺ;; esac"],
        *["f() { Ĺ; }", "f() { local Ń=Ḿ; Ĺ; }", "eval 'Ś; Ś'", "trap 'Ś' EXIT", "bash -c 'Ś; Ś'", "Ń=$(Ś; echo Ḿ)"],
        *["for ((i=0; i<2; i++)); do Ĺ; done", "Ń='a[$(Ḿ)]'", "Ń=Ḿ eval 'Ś'", "{ Ĺ; } >o", "trap 'Ś' ERR"],
    ],
    "Ś": [
        *["$Ń"] * 6,
        *["Ń=Ḿ", "Ń=Ḿ", "Ń=$Ń", "f Ḿ", "f", "Ń=Ḿ f", "$1", "${Ń:-Ḿ}", ": ${Ń:=Ḿ}", "unset Ń", "export Ń", "false"],
        *["set -- Ḿ Ḿ", "shift", "break", "continue", "return", "exit", "set -e", "((Ń))", "printf -v Ń Ḿ", "Ń=(Ḿ Ḿ)"],
        *["declare Ń=Ḿ", "declare -g Ń=Ḿ", "readonly Ń", "local Ń", "export Ń=Ḿ", "export -n Ń", "unset -f f"],
    ],
    "Ḿ": [f"Q{number}" for number in range(1, 30)],
    "Ń": ["x", "y"],
}
# Ŵ is a word, Ď text in double quotes, Ṕ a parameter and Ś what sets the scene.
WORDS = {
    "Ĺ": ["Ś; Ś; Ś; Q0 Ŵ Ŵ"],
    "Ś": [
        *["x=a", "x=Ŵ", "y=Ŵ", "x=' a  b '", "x=a:b::c:", "y=", "x1=c", "a=(Ŵ Ŵ)", "a=()", "a+=(Ŵ)", "x+=Ŵ"],
        *["set -- Ŵ Ŵ", "set --", "IFS=:", "IFS=", "IFS=' :'", "unset IFS", "shift", "a=('')"],
    ],
    "Ŵ": [
        "b",
        "ŴŴ",
        "ŴŴ",
        '"Ď"',
        '"Ď"',
        "Ṕ",
        "Ṕ",
        "Ṕ",
        "''",
        "'a b'",
        "\\ ",
        "{Ŵ,Ŵ}",
        "{1..3}",
        "{,1}",
        "~",
        ":",
        "$'\\t'",
    ],
    "Ď": ["c d", "Ṕ", "Ṕ", "ĎĎ", ""],
    "Ṕ": [
        *["$x", "$x", "${x}", "$y", "$@", "$*", "$1", "${a[@]}", "${a[*]}", "${a[1]}", "$a", "${@:2}", "${a[@]:1}"],
        *["${x:-Ŵ}", "${y-Ŵ}", "${u:-Ŵ}", "${x:+Ŵ}", "${y:=Ŵ}", "${a[@]:-Ŵ}", "${x#*:}", "${x%%:*}", "${x#Ŵ}"],
        *["${x//a/b}", "${x:1:2}", "${x^^}", "$(echo Ŵ)", "$(printf %s Ŵ)", "$(eval 'echo a')"],
    ],
}
FOLDERS = {
    "Ĺ": STATE["Ĺ"],
    "Ć": [
        *["Q0", "Q0", "Q0", "cd Ń", "cd Ń", "pushd Ń", "popd", "cd -", "cd", "d=Ń", "cd $d", "false", "f", "dirs -c"],
        *["( Ĺ )", "if Ĺ; then Ĺ; fi", "for d in a b; do Ĺ; done", "f() { cd Ń; Q0; }", "eval cd Ń", "set -e"],
        *["command cd Ń", 'cd "$(cd Ń && pwd)"', "CDPATH=~/a", "HOME=~/b", "OLDPWD=~/a", "cd ''", "break"],
    ],
    "Ń": ["a", "b", "a/b", "missing", "a/..", "~/a"],
}


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    return ShellWithShells(tmp_path_factory.mktemp("markers"))


def generated(grammar, start="", levels=5):
    return randoms.map(lambda random: start + fill(random, grammar, "Ĺ", levels))


@pytest.mark.parametrize("line", INDIRECT)
def test_indirect_program_is_traced_or_doubted(shell, line):
    assert "Q1" in shell.run(line)
    assert not shell.untraced(line)


@pytest.mark.parametrize(
    "code", ["printf -v x Q0", "echo x=Q0 >p; source p", "builtin eval x=Q0", "x+=1", "typeset x=Q0"]
)
def test_sh_may_lack_what_bash_has(shell, code):
    names = shell.traced(f"sh -c 'x=Q1; {code}; $x'")
    assert names is None or "Q1" in names


@pytest.mark.parametrize("code", HIDDEN_FROM_BASH)
def test_program_that_only_dash_runs_is_traced(code):
    assert "Q1" in {call.name for call in calls_of(f"sh <<'E'\n{code}\nE")}
    assert "Q1" not in {call.name for call in calls_of(f"bash <<'E'\n{code}\nE")}


@sizes
def test_bash_runs_no_nested_program_that_was_not_traced(shell, examples):
    hold(lines, examples, shell.untraced)


@sizes
def test_bash_runs_no_program_from_a_variable_that_was_not_traced(shell, examples):
    hold(generated(STATE, "x=Q0; y=Q0; f() { :; }; ").map(lambda line: line + "; $x; $y"), examples, shell.untraced)


def wrong_arguments(line):
    calls, printed = printed_by_q0(line, "printf '%s\\0' Q0 \"$@\"")
    traced = [call.argv for call in calls if call.name == "Q0"]
    known = all(is_exact(arg) for argv in traced for arg in argv)
    return printed and known and printed not in traced and (printed, traced)


@sizes
def test_known_arguments_are_those_that_bash_passes(examples):
    hold(generated(WORDS, "x=e; y=f; a=(g 'h i'); set -- j 'k l'; ", 4), examples, wrong_arguments)


def untraced_folders(line):
    calls, printed = printed_by_q0(line, "printf '%s\\0' \"$PWD\"", ["a/b", "b"])
    traced = {call.cwd for call in calls if call.name == "Q0"}
    return all(map(is_exact, traced)) and set(printed) - traced


def test_cd_through_a_missing_folder_may_fail():
    assert not untraced_folders('cd b; CDPATH=~/a; cd "$(cd a/.. && pwd)"; Q0')


@sizes
def test_the_real_folder_is_among_the_traced_ones(examples):
    hold(generated(FOLDERS).map(lambda line: line + "; Q0"), examples, untraced_folders)
