ibweave(1)

# NAME

ibweave - route, audit and simulate InfiniBand fabrics

# SYNOPSIS

*ibweave* _command_ [_fabric_] [_option_...]

# DESCRIPTION

*ibweave* assigns LIDs, computes the switches' unicast and multicast forwarding
tables (LFTs and MFTs), and proves any engine's tables complete and free of credit loops. *discover*, *serve* and
*status --switches* read a subnet, and send it only Get requests. *join* and *leave* ask its SA. No
other command talks to it.

_fabric_ is the output of *ibnetdiscover*(8) or *iblinkinfo*(8), ibdiagnet's db_csv or directory, a subnet list,
an ibsim net file, or *-* for standard input. *ibweave* _command_ *--help* lists
a command's options.

# COMMANDS

## Operating a subnet

*discover*
	Read a live subnet, and with *--lfts* and *--mcfdbs* its tables.

*check*
	Prove tables sound, set their figures beside ibweave's, and list
	missing, swapped and slow cables. *--plan* compares the cabling with a plan.

*report*
	Draw the same in one HTML file.

*trace*
	Show one route or one multicast tree, hop by hop.

*whatif*
	Show what losing some parts would do.

## Running the plugin or the service

*status*
	Say whether ibweave is in charge, and what it has done. It exits with 1 if
	it is not.

*drain*, *undrain*
	Take traffic off switches or cables, or put them back, and wait for that.

*preflight*
	Check before a restart that OpenSM can load and run the plugin.

*serve*
	Keep the file of an SM's file engine up to date.

*jobs*
	Keep a file in step with Slurm's running jobs, so that they get routes of
	their own. *check --jobs* says what holds each job back.

*topology*
	Write Slurm's topology.conf for a fabric.

*groups*
	Put a multicast tree for each of a job's hosts into the policy.

*join*, *leave*
	Join or leave multicast groups through the SA.

## Routing offline

*route*
	Compute tables, and with *--out* write them. *--vls* allows several virtual
	lanes.

*lids*
	List the LID that each source should use for each destination.

*replay*
	Play a fabric's history as the plugin would meet it.

*generate*
	Print a fat-tree, directors, sparse spines, islands, rail-optimised pods,
	a ring, a torus or another fabric. *--half-filled* makes its racks uneven,
	and *--ports* adds empty ports to its switches.

## Research

*simulate*, *merge*
	Run traffic flit by flit; join the shards of such a sweep, or of *whatif*.

*schedule*, *cubecast*, *embed*, *classify*
	Multicast schedules from unicasts; trees and rank placements on
	hypercube variants; a fabric's symmetry.

*reproduce*
	Measure the claims of the theses that ibweave implements.

# OPTIONS

Every command that takes _fabric_ has these:

*--json*
	Print one JSON object.

*--subnet* _guid_
	Of several subnets in the file, take the one with this node.

*--node-name-map* _file_
	Use these names for the nodes.

*--root-guids*, *--cn-guids*, *--io-guids* _file_
	OpenSM's lists of roots, compute nodes and I/O nodes.

# FIGURES

If a fabric's links differ in rate, *route*, *check* and *report* give the figures
"by rate" first, and tables should be judged by those. A link's load is its
routes, times the median rate of the links between switches over its own rate.
Bandwidth is the share of the hosts' own rate that random permutations get.
The plain figures after them take all links as equally fast, and so does
everything with *--ignore-speeds*.

# EXIT STATUS

0 if all is done and sound. 1 if the fabric or the tables have a fault, or the
job cannot be done as asked. 2 for bad usage, unreadable input or unwritable
output.

# EXAMPLES

```
ibweave discover --out now.topo --lfts now.lfts
ibweave check now.topo --lfts now.lfts
ibweave report now.topo --lfts now.lfts --out now.html
```

# SEE ALSO

*opensm-ibweave*(7), *ibweave-rehearse*(1), and the manual in
/usr/share/doc/ibweave/docs.
