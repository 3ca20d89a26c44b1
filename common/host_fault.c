/* SPDX-License-Identifier: BSD-2-Clause */
/* Examines the kernel modules, device nodes and ports that an RDMA adapter needs. */
#include "common/host_fault.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/status.h"

#define NODES "/dev/infiniband"
#define UVERBS "/sys/class/infiniband_verbs"
#define ABSENT dat_error(DAT_PROVIDER_NOT_FOUND, DAT_NO_SUBTYPE)
#define UNUSABLE dat_error(DAT_INSUFFICIENT_RESOURCES, DAT_RESOURCE_DEVICE)
#define FORBIDDEN dat_error(DAT_PRIVILEGES_VIOLATION, DAT_NO_SUBTYPE)
#define SEE_ADAPTERS "`datctl generate` prints the adapters that this host has"

DAT_RETURN dat_explain_no_rdma(struct dat_fault *fault)
{
	dat_fault_set(fault, ABSENT, "no-rdma-devices", "this host has no RDMA devices");
	return dat_fault_advise(fault, "load the adapter's kernel module, add Soft-RoCE with "
				       "`rdma link add rxe0 type rxe netdev INTERFACE`, "
				       "or use ofa-v2-soft");
}

DAT_RETURN dat_explain_not_rdma(const char *interface, struct dat_fault *fault)
{
	dat_fault_set(fault, ABSENT, "not-rdma-interface", "%s is not on an RDMA device",
		      interface);
	return dat_fault_advise(fault, SEE_ADAPTERS);
}

static DAT_RETURN explain_no_module(const char *module, struct dat_fault *fault)
{
	dat_fault_set(fault, UNUSABLE, "kernel-module", "the kernel module %s is not loaded",
		      module);
	return dat_fault_advise(fault, "as root, run `modprobe %s`", module);
}

static void name_owner(const struct stat *file, char *text, size_t size)
{
	char user_strings[1024], group_strings[4096], uid[16], gid[16];
	struct passwd user_entry, *user = NULL;
	struct group group_entry, *group = NULL;

	getpwuid_r(file->st_uid, &user_entry, user_strings, sizeof(user_strings), &user);
	getgrgid_r(file->st_gid, &group_entry, group_strings, sizeof(group_strings), &group);
	snprintf(uid, sizeof(uid), "%u", file->st_uid);
	snprintf(gid, sizeof(gid), "%u", file->st_gid);
	snprintf(text, size, "%s:%s", user ? user->pw_name : uid, group ? group->gr_name : gid);
}

static DAT_RETURN explain_denial(const char *node, int error, struct dat_fault *fault)
{
	struct stat file = { 0 };
	bool folder_is_closed = stat(node, &file) != 0 && stat(NODES, &file) == 0;
	char owner[128];

	name_owner(&file, owner, sizeof(owner));
	dat_fault_set(fault, FORBIDDEN, "node-inaccessible",
		      "user %u cannot open %s (%smode %04o, owner %s): %s", geteuid(), node,
		      folder_is_closed ? "its folder has " : "", file.st_mode & ALLPERMS, owner,
		      strerror(error));
	if (folder_is_closed)
		return dat_fault_advise(fault, "as root, run `chmod 755 " NODES "`");
	/* The mode would give EACCES. This is the answer of a cgroup's device filter. */
	if (error == EPERM)
		return dat_fault_advise(fault, "allow the device to this container or job, "
					       "as with `docker run --device " NODES "`");
	return dat_fault_advise(fault,
				"as root, run `chmod 666 %s`, and keep it so with the udev rule "
				"`KERNEL==\"uverbs*|rdma_cm\", MODE=\"0666\"` "
				"in /etc/udev/rules.d/90-rdma-access.rules",
				node);
}

static DAT_RETURN diagnose_node(const char *name, struct dat_fault *fault)
{
	char node[PATH_MAX];
	int fd;

	snprintf(node, sizeof(node), NODES "/%s", name);
	/* Not faccessat(), which some containers' system call filters refuse. */
	fd = open(node, O_RDWR | O_CLOEXEC);
	if (fd >= 0) {
		close(fd);
		return DAT_SUCCESS;
	}
	if (errno == EACCES || errno == EPERM)
		return explain_denial(node, errno, fault);
	if (errno != ENOENT)
		return DAT_SUCCESS; /* not the node's fault: the real open will report it */
	dat_fault_set(fault, UNUSABLE, "node-missing", "cannot find %s: %s", node, strerror(errno));
	return dat_fault_advise(fault, "as root, run `udevadm trigger`; a container needs the "
				       "nodes passed in, as with `docker run --device " NODES "`");
}

DAT_RETURN dat_diagnose_device(const char *device, struct dat_fault *fault)
{
	char served[DAT_DEVICE_NAME_SIZE], node[NAME_MAX + 1] = "";
	glob_t found;

	if (glob(UVERBS "/uverbs*", GLOB_NOSORT, NULL, &found) == 0) {
		for (size_t i = 0; i < found.gl_pathc && !*node; i++) {
			dat_sysfs_read(served, sizeof(served), "%s/ibdev", found.gl_pathv[i]);
			if (strcmp(served, device) == 0)
				snprintf(node, sizeof(node), "%s", basename(found.gl_pathv[i]));
		}
	}
	globfree(&found);
	if (*node)
		return diagnose_node(node, fault);
	if (access(UVERBS "/abi_version", F_OK) != 0)
		return explain_no_module("ib_uverbs", fault);
	/* The node goes first. The device stays in sysfs until its last user has closed it. */
	dat_fault_set(fault, ABSENT, "no-such-device",
		      "%s is being removed, or offers no verbs to programs", device);
	return dat_fault_advise(fault, SEE_ADAPTERS);
}

DAT_RETURN dat_diagnose_rdma_cm(struct dat_fault *fault)
{
	if (access("/sys/class/misc/rdma_cm", F_OK) != 0)
		return explain_no_module("rdma_ucm", fault);
	return diagnose_node("rdma_cm", fault);
}

DAT_RETURN dat_diagnose_unlisted(const char *device, struct dat_fault *fault)
{
	if (!dat_host_has_rdma())
		return dat_explain_no_rdma(fault);
	if (!dat_host_has_device(device)) {
		dat_fault_set(fault, ABSENT, "no-such-device",
			      "this host has no RDMA device named %s", device);
		return dat_fault_advise(fault, SEE_ADAPTERS);
	}
	if (dat_diagnose_device(device, fault))
		return fault->status;
	dat_fault_set(fault, UNUSABLE, "driver-missing",
		      "libibverbs has no user-space driver for %s", device);
	return dat_fault_advise(fault, "run `apt install ibverbs-providers` or "
				       "`dnf reinstall libibverbs`, and see /etc/libibverbs.d");
}

DAT_RETURN dat_diagnose_port(const struct dat_port *port, struct dat_fault *fault)
{
	if (port->state >= DAT_PORT_ACTIVE)
		return DAT_SUCCESS;
	dat_fault_set(fault, dat_error(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_UNREACHABLE),
		      "port-down", "port %u of %s is %s", port->number, port->device,
		      dat_port_state_name(port->state));
	if (*port->netdev)
		return dat_fault_advise(fault,
					"as root, run `ip link set dev %s up`, and check the cable",
					port->netdev);
	if (port->state > DAT_PORT_DOWN)
		return dat_fault_advise(fault, "the fabric needs a subnet manager: "
					       "run `systemctl start opensm` on one host");
	return dat_fault_advise(fault, "check the cable and the switch, with `ibstat %s %u`",
				port->device, port->number);
}
