/* SPDX-License-Identifier: BSD-2-Clause */
/* The text of --help. */
#include "dapltest/help.h"

#include <stdio.h>

/* clang-format off */
static const char usage[] =
"Usage: dapltest -T TEST [OPTION...] [OPERAND...]\n"
"       dapltest -f FILE     (or --script) take the arguments from a file\n"
"Test and measure a DAT adapter, and the fabric behind it.\n"
"\n"
"Tests (-T, --test):\n"
"  B, --sweep   latency and bandwidth by message size; with no -s, on this host\n"
"  S            serve clients (also what dapltest does with no arguments)\n"
"  T            transactions: {client|server SR|RR|RW [SIZE [SEGMENTS]] [-f]}...\n"
"  P            performance of one RDMA operation: RR|RW [SIZE [SEGMENTS]]\n"
"  Q            tell a server to quit\n"
"  L            how many objects the adapter gives: [limit_ia|limit_pz|...]...\n"
"  F            check the API: -f FEATURE [case0|case1|...]...\n"
"SR is send and receive, RR is RDMA read, and RW is RDMA write.\n"
"\n"
"Options, and the tests that take them:\n"
"  -D, --adapter NAME      all  the IA name (default: the first that opens)\n"
"  -s, --server HOST      TPQB  the server's name, or IPv4 or IPv6 address\n"
"  -n, --port N            all  the server's port (62000)\n"
"  -R, --qos QOS           all  BE (the default), HT, LL, EC or PM\n"
"  -i, --iterations N      TPB  iterations (1000; a sweep goes by time)\n"
"  -t, --threads N           T  threads (1)\n"
"  -w, --endpoints N        TL  endpoints a thread, or sets of objects (1)\n"
"  -V, --validate           TB  check the data\n"
"  -P, --poll              TPB  poll for completions (a sweep's default)\n"
"      --blocking          TPB  sleep until they come (the others' default)\n"
"  -m, --mode b|p           PB  the same choice\n"
"  -r, --rsp                 T  have the server use reserved service points\n"
"  -p, --window N           PB  operations in flight (P: all; a sweep: 64)\n"
"  -m, --max N               L  stop at N objects (1000)\n"
"  -f, --feature NAME        F  hwconn, endpoint, pz, mem, connmgt, queryinfo, all\n"
"      --cpu N            STPB  run on that CPU\n"
"      --timeout SECONDS   all  how long a peer may be silent (30)\n"
"      --json              all  write the results to standard output as JSON\n"
"  -d, --debug             all  trace the steps on standard error\n"
"  -h, --help, --version\n"
"\n"
"Options of the sweep:\n"
"      --operations LIST        send,write,read (all three)\n"
"      --sizes LIST             such as 8,4K,1M, or 8:1M for each doubling\n"
"      --measure LIST           latency,bandwidth (both)\n"
"      --time SECONDS           time for each row (0.4)\n"
"      --group N                a latency sample is the mean of N cycles (1)\n"
"      --peer-cpu N             run the other end on that CPU\n"
"      --idle N                 keep N more connections open (0)\n"
"\n"
"Examples:\n"
"  dapltest --sweep\n"
"  dapltest -T S -D ofa-v2-ib0                     on node1; then, on another host:\n"
"  dapltest --sweep -D ofa-v2-ib0 -s node1 -V\n"
"  dapltest -T T -D ofa-v2-ib0 -s node1 -V -t 4 -w 8 client RW 65536 server SR\n"
"  dapltest -T P -D ofa-v2-ib0 -s node1 -m p RR 1048576\n"
"  dapltest -T Q -D ofa-v2-ib0 -s node1\n"
"\n"
"Exit status: 0 if the test passed, 1 if it failed, 2 for bad usage.\n";
/* clang-format on */

void print_help(void)
{
	fputs(usage, stdout);
}
