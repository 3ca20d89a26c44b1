# SPDX-License-Identifier: BSD-2-Clause
# Reads preprocessed C, and names everything that it declares in the macros of describe.cpp.

function is_name(token) {
	return token ~ /^[A-Za-z_]/
}

# Each of these starts after an opening brace, and ends after the closing one.

function read_enum() {
	for (; tokens[at] != "}"; at++)
		if (tokens[at - 1] ~ /^[{,]$/)
			print "VALUE(" tokens[at] ")"
	at++
}

# Returns the members' paths, each preceded by a space.
function read_members(    paths, inner, name) {
	for (; tokens[at] != "}"; at++) {
		inner = name = ""
		for (; tokens[at] != ";"; at++) {
			if (tokens[at] == "{") {
				at++
				inner = read_members()
				name = ""
				at--
			} else if (is_name(tokens[at]) && tokens[at - 1] != "[") {
				name = tokens[at]
			}
		}
		if (name != "") {
			gsub(/ /, " " name ".", inner)
			paths = paths " " name
		}
		paths = paths inner
	}
	at++
	return paths
}

function skip_block(    depth) {
	for (depth = 1; depth > 0; at++)
		depth += (tokens[at] == "{") - (tokens[at] == "}")
}

function read_body(kind, tag,    paths, count, i) {
	print "LAYOUT(" kind " " tag ")"
	if (kind == "enum")
		return read_enum()
	count = split(read_members(), paths, " ")
	for (i = 1; i <= count; i++)
		print "MEMBER(" tag ", " paths[i] ")"
}

# The name is the last one before any parameters, or the one in "(*name)".
function read_declaration(    is_typedef, name, named, token) {
	is_typedef = tokens[at] == "typedef"
	while (at <= total && (token = tokens[at++]) != ";") {
		if (token == "{" && named) {
			skip_block()
			break
		}
		if (token == "{") {
			read_body(tokens[at - 3], tokens[at - 2])
		} else if (token == "(" && !named) {
			named = 1
			if (tokens[at] == "*")
				name = tokens[at + 1]
		} else if (is_name(token) && !named) {
			name = token
		}
	}
	if (is_typedef)
		print "TYPEDEF(" name ")"
	else if (named)
		print "FUNCTION(" name ")"
}

{
	gsub(/[^A-Za-z0-9_ \t]/, " & ")
	for (field = 1; field <= NF; field++)
		tokens[++total] = $field
}

END {
	for (at = 1; at <= total;)
		read_declaration()
}
