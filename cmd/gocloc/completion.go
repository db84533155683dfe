package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/gocloc/gocloc/device"
)

// The scripts are static, made from the command definitions: the library's own call back into the
// program, spell flags with two dashes, and cannot complete a flag's value.

// shell is how one shell spells a completion script. A case gets a pattern and a list of words.
type shell struct {
	name, start, caseFormat, end string
}

// Each script finds the command and the previous word, matches "command:previous" against the cases,
// and falls back on file names. A previous word of "-" stands for "a flag is being typed".
var shells = []shell{{
	name: "bash",
	start: `_gocloc() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]/#--/-} command= listed= words i
  for ((i = COMP_CWORD - 1; i > 0; i--)); do [[ ${COMP_WORDS[i]} == -* ]] || command=${COMP_WORDS[i]}; done
  [[ $word == -* ]] && previous=-
  [[ $word == *,* ]] && listed=${word%,*},
  case $command:$previous in
`,
	caseFormat: "    %s) words='%s' ;;\n",
	end: `    *) return ;;
  esac
  COMPREPLY=($(compgen -P "$listed" -W "$words" -- "${word##*,}"))
}
complete -o default -F _gocloc gocloc
`,
}, {
	name: "zsh",
	start: `#compdef gocloc
_gocloc() {
  local previous=${words[CURRENT-1]/#--/-} command=${${${words[2,CURRENT-1]}:#-*}[1]} offered
  [[ $words[CURRENT] == -* ]] && previous=-
  case $command:$previous in
`,
	caseFormat: "    %s) offered='%s' ;;\n",
	end: `    *) _files; return ;;
  esac
  compset -P '*,'
  compadd -- ${=offered}
}
if [[ $funcstack[1] == _gocloc ]]; then _gocloc "$@"; else compdef _gocloc gocloc; fi
`,
}, {
	name: "fish",
	start: `function __gocloc_words
  set -l before (commandline -opc)
  set -l previous (string replace -r -- '^--' - $before[-1])
  set -l command (string match -v -- '-*' $before)[2]
  string match -q -- '-*' (commandline -ct) && set previous -
  switch "$command:$previous"
`,
	caseFormat: "    case '%s'\n      string split -- ' ' '%s'\n",
	end: `    case '*'
      return 1
  end
end
complete -c gocloc -n '__gocloc_words >/dev/null' -f -a '(__gocloc_words)'
`,
}}

func runCompletion(c *cli.Context) error {
	i := slices.IndexFunc(shells, func(s shell) bool { return s.name == c.Args().First() })
	if i < 0 || c.NArg() != 1 {
		return usageErrorf("name one shell: %s", strings.Join(shellNames(), ", "))
	}
	_, err := io.WriteString(c.App.Writer, shells[i].script(c.App))
	return withCode(exitFailure, err)
}

func shellNames() (names []string) {
	for _, s := range shells {
		names = append(names, s.name)
	}
	return names
}

func (s shell) script(app *cli.App) string {
	var script strings.Builder
	offer := func(pattern string, words []string) {
		fmt.Fprintf(&script, s.caseFormat, pattern, strings.Join(words, " "))
	}
	script.WriteString(s.start)
	var commands []string
	for _, command := range app.VisibleCommands() {
		commands = append(commands, command.Name)
		offer(command.Name+":-", flagNames(command.VisibleFlags()))
	}
	offer(":-", flagNames(app.VisibleFlags()))
	offer(":*", commands)
	offer("help:*", commands)
	offer("completion:*", shellNames())
	offer("*:-api", []string{"level-zero", "opencl"})
	offer("*:-device", deviceNames())
	offer("ids:*", deviceNames())
	return script.String() + s.end
}

func flagNames(flags []cli.Flag) (names []string) {
	for _, flag := range flags {
		names = append(names, "-"+flag.Names()[0])
	}
	return names
}

func deviceNames() (names []string) {
	for _, d := range device.All() {
		names = append(append(names, d.Names()...), d.Release, d.Family)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
