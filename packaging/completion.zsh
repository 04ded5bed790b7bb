#compdef lanewise
# Completion for lanewise in Zsh. The commands and flags come from the program's help, and anything else is a file.
local -a choices
local -i dashes=${words[(i)--]}
if ((CURRENT == 2)); then
  choices=(${(f)"$($words[1] --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
  _describe command choices
elif ((dashes < CURRENT)); then
  shift $dashes words
  ((CURRENT -= dashes))
  _normal
elif [[ $words[CURRENT-1] == --(device|compare) ]]; then
  compadd cpu reference vulkan
elif [[ $PREFIX == -* ]]; then
  compadd -- $($words[1] $words[2] --help 2>/dev/null | sed -n 's/^  \(-[^ ]*\).*/\1/p' | tr , ' ')
else
  compset -P '*='
  _files
fi
