ibweave-rehearse(1)

# NAME

ibweave-rehearse - try the ibweave plugin on a simulated copy of a fabric

# SYNOPSIS

*ibweave-rehearse* _fabric_ [_opensm.conf_]

# DESCRIPTION

Loads a dump into a private ibsim, lets the installed *opensm*(8) sweep it once
with the plugin, and prints the plugin's log. It then reads the LFTs
back from the simulated switches and gives them to *ibweave check*. It needs no
privileges, and touches neither the real subnet nor OpenSM's cache and log.

The settings of _opensm.conf_ apply, except those for plugins to load, the
engine, the port and the log. Paths in it must be absolute. Tables on several
VLs are checked as if on one, so that check can find a loop where the plugin
has proven that there is none.

The copy is not exact, because ibsim invents port GUIDs and knows no rate above
HDR. In a fabric with NDR links all rates are therefore roughly halved, which
keeps the fast links faster than the others.

# EXIT STATUS

0 if OpenSM installed the plugin's tables, they are sound and the plugin logged no
error, 2 for bad usage or input, and otherwise 1.

# SEE ALSO

*ibweave*(1), *opensm-ibweave*(7)
