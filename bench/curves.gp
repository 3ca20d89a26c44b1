# SPDX-License-Identifier: BSD-2-Clause
# Draws curves.dat as curves.svg: a row for each link, with its latency and its bandwidth.
set terminal svg size 880,560 font "sans-serif,12" background "white"
set output "curves.svg"
set datafile separator tab
set multiplot layout 2,2
set logscale x 2
set xrange [8:2**21]
set xtics ("8" 8, "64" 64, "512" 512, "4K" 2**12, "32K" 2**15, "256K" 2**18, "2M" 2**21)
set xlabel "message size, bytes"
set grid linecolor "gray80" linetype 1
set key top left reverse Left autotitle columnheader

do for [link in "shm tcp"] {
	do for [measure in "latency rate"] {
		set title (link eq "shm" ? "Shared memory" : "TCP on loopback") . \
			(measure eq "latency" ? ": latency" : ": bandwidth")
		set ylabel measure eq "latency" ? "microseconds" : "GB/s"
		if (measure eq "latency") { set logscale y } else { unset logscale y }
		plot for [tool = 2:*] "curves.dat" index link."-".measure using 1:tool \
			with linespoints linewidth (tool == 2 ? 3 : 1.5) pointtype tool + 3 pointsize 0.6
	}
}
unset multiplot
