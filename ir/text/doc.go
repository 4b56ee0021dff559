// Package text reads and writes targets and functions in the .ra text form, lists allocated code for people, and
// turns allocations into JSON and back.
//
//	target amd64-sysv
//
//	func double
//	entry:
//	  %x:gpr@rdi = params
//	  %y:gpr@=0 = add %x, %x@any [mem=1]
//	  ret %y@rax
//
// # Grammar
//
// Each of these is one line, which ends with LF or CRLF. A comment runs from # to the end of the line. Indentation,
// blank lines and a byte order mark mean nothing. A name is made of letters, digits and _ . $ -.
//
//	"target" name                      with no line under it, a built-in target
//	"class" name size "=" { name }
//	"parts" name "=" { name }
//	"set" name "=" { name }
//	"saved" "=" { name }
//	"reserved" "=" { name }
//	"relation" name cost "=" { name "," name ":" cost }      the first cost is of the pairs not listed; inf forbids
//	"cost" { ( "move" | "load" | "store" | "jump" | "swap" ) "=" cost }
//
//	"func" name                        uses the target above it
//	label [ "(" param { "," param } ")" ] ":" { "[freq=" number "]" | "[cold]" }
//	[ def { "," def } "=" ] opcode [ use { "," use } ] { "[" attribute "]" } [ "->" edge { "," edge } ]
//
// Within those:
//
//	value      = "%" name
//	param      = value ":" class [ "!ref" ]
//	def        = value ":" class [ "@" constraint ] { "!early" | "!ref" }
//	use        = value [ "@" constraint ] { "!late" | "!cold" }
//	constraint = register | set | "any" | "stack" | "=" use-index | "in[" offset "]" | "out[" offset "]"
//	attribute  = "clobber=" name { "," name } | "remat=" cost | "mem=" count | "safepoint"
//	           | "scan=" name { "," name } | "commute=" use-index "," use-index | "noreturn" | "live"
//	           | "relation=" name "(" operand-index "," operand-index ")"
//	edge       = label [ "(" value { "," value } ")" ] { "!nosplit" | "!computed" }
//
// A use or an argument may give its value's class and !ref as a def does, and must if the value has no def.
// Package ir says what each item means.
//
// # Limits
//
// A line has at most [MaxLine] bytes. The limits of packages ir and target apply too.
package text
