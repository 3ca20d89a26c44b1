# shellcheck shell=bash
# SPDX-License-Identifier: BSD-2-Clause
# guest.sh CYCLES: the part of bench/scaling that runs on Soft-RoCE.
source bench/scale/samples.sh

export DAT_OVERRIDE=$TMPDIR/dat.conf
cat >"$DAT_OVERRIDE" <<END
CMA u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 "$TEST_NETDEV 0" ""
SCM u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 "$TEST_DEVICE $TEST_PORT" ""
UCM u2.0 nonthreadsafe default libdaploucm.so.2 dapl.2.0 "$TEST_DEVICE $TEST_PORT" ""
END

for ia in CMA SCM UCM; do
	for count in 100 1000 10000; do
		sample $ia ours connections $ia $count
		# Its UCM cannot connect on RoCE.
		[[ $ia == UCM ]] || sample $ia original connections $ia $count
	done
	if [[ $ia != UCM ]]; then
		sample $ia ours one-by-one $ia 1000
		sample $ia original one-by-one $ia 1000
		printf '%s\t' $ia floor connections 1000 && "$BUILD/bench/scale_floor" $ia 1000 || echo
	fi
	sample $ia ours cycles $ia "$1"
done
