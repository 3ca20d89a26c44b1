#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Our dapltest with the original's, each on its own libraries, either way round.
source test/dapltest/common.sh

sweep_against_old_server() {
	serve server original &&
		client sweep ours B -V --sizes 8,64K --time 0.1 --idle 2 &&
		sweep_rows sweep write 8 65536 && sweep_rows sweep read 8 65536 &&
		pair_expect sweep '^send +(8|65536)( +[0-9]+\.[0-9]{3}){3} +- +- +0$' 2 &&
		pair_expect sweep '^Left out.*: (send bandwidth|validation of sends|idle connections)$' 3 &&
		client gaps ours T -i 3 -V client RR 100 3 && pair_expect gaps 'only the first is checked' &&
		client quit ours Q && pair_wait server && pair_forbid server 'Test Error'
}

# The original's client cannot tell, but our server does.
old_client_corrupts_a_byte() {
	serve server ours &&
		corrupt='2000 1999 2 2' start_client spoilt original T -i 5 -V client SR 2000 &&
		pair_await server '\(client SR\): Validation Error at offset 1999: expected 0x02, actual 0xfd$' &&
		client next original T -i 2 client SR server SR &&
		client quit original Q && pair_wait server 1
}

for ia in cma scm; do
	pair_use $ia "$TEST_ADDRESS"
	pair_check "$ia: T, P and Q, our client with the original's server" every_test ours original
	pair_check "$ia: T, P and Q, the original's client with our server" every_test original ours
	pair_check "$ia: a sweep does what the original's server allows" sweep_against_old_server
done
pair_check "scm: our server finds an old client's corrupted byte" old_client_corrupts_a_byte
tap_done
