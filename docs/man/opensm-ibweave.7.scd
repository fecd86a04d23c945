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

The log must then say "ibweave tables configured on all switches". To go back,
restore the earlier lines and restart again. Ports keep their LIDs both ways.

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
	Senders and weights of multicast groups, and requests to rebalance.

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

# SEE ALSO

*ibweave*(1), *ibweave-rehearse*(1), and rollout.md and opensm.md in
/usr/share/doc/ibweave/docs.
