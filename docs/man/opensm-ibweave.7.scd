opensm-ibweave(7)

# NAME

opensm-ibweave - the ibweave routing engine for OpenSM

# DESCRIPTION

The plugin gives *opensm*(8) its LIDs and the switches' unicast and multicast
forwarding tables (LFTs and MFTs), and proves them sound before any reaches a
switch. It is tested under ibsim, and has
not run on hardware.

Installing it changes nothing. To use it, add these lines to
/etc/opensm/opensm.conf and restart OpenSM:

```
event_plugin_name ibweave
routing_engine ibweave,no_fallback
```

Run *ibweave preflight* before the restart, and *ibweave status* after it. To go back,
restore the earlier lines and restart again. Ports keep their LIDs both ways,
unless you ask to renumber or for another LMC.

# OPTIONS

They go into *event_plugin_options*, with spaces between them.

*ibweave.engine=*_name_
	auto, tree, dor, general, mlid or plain.

*ibweave.vls=*_n_
	Use up to _n_ virtual lanes (VLs). It is also spelt *ibweave.lanes*.

*ibweave.lmc=*_n_|auto
	Each host gets 2^_n_ LIDs.

*ibweave.renumber=1*
	Give out all LIDs afresh at each start. This breaks running jobs.

*ibweave.ignore-speeds=1*
	Treat all links as equally fast.

*ibweave.threads=*_n_
	Threads for routing and verifying.

*ibweave.policy=*_file_
	Drains, requests to rebalance, and senders and weights of multicast groups.
	The file is watched.

*ibweave.jobs=*_file_
	Route for these running jobs and storage servers. The file is watched.

*ibweave.flap-hold=*_seconds_
	Hold a flapping cable out of service this long for each flap.

*ibweave.stage-pause=*_milliseconds_
	Wait this long between two stages of a change.

*ibweave.keep-trees=1*
	Leave multicast trees on their detours when cables return.

*ibweave.multicast-sl=*_n_
	Give this service level (SL) a VL of its own.

*ibweave.steer-paths=1*
	Answer PathRecord queries with each source's own LID offset.

# DIAGNOSTICS

The plugin's lines in OpenSM's log begin with "ibweave:". Each warning and error
ends with a code, from IBW101 on for warnings and from IBW201 on for errors.
opensm.md says what each means.

# FILES

/var/cache/opensm/ibweave.state
	The tables that a restart begins with.

/var/cache/opensm/ibweave.status
	What *ibweave status* prints.

# SEE ALSO

*ibweave*(1), *ibweave-rehearse*(1), and rollout.md and opensm.md in
/usr/share/doc/ibweave/docs.
