#include "tools/manual/reference.hpp"

namespace slurmtopo::manual {

void gen_reference(Page& page) {
  page.section("All inventories");
  page.paragraph(
      "Files may be UTF-8, or UTF-16 as PowerShell and Excel save it, with LF or CRLF. An empty "
      "value, null, None, N/A, -, no-imds-data and an all-zero UUID count as no domain.");
  page.paragraph(
      "gen refuses an inventory with no usable machine, a leftover page token, broken JSON, or a "
      "name with anything but letters, digits, '-', '_' and '.'. It also refuses a node with two "
      "domains, pods, switches or instance ids. Two kinds of domain id, such as a cloud's and "
      "nvidia-smi's, may differ as long as they group the nodes in the same way.");
  page.paragraph(
      "A machine's name is matched to the nodes of slurm.conf with or without its DNS domain, in "
      "any letter case, and as a NodeHostname or NodeAddr. A name that matches several nodes, or "
      "none, is left as it is.");

  page.section("Clouds");
  page.item("Crusoe", {},
            "The switches are the partition and the pod. A pod is a group of hosts on the same "
            "InfiniBand leaves, and not always one rack. gen warns if pods and NVLink domains "
            "disagree, if a group is larger than a rack, and if it groups by pod a machine type "
            "that has no NVLink domain. A VM with only a pod joins that pod's domain, if the pod "
            "has just one and fits in a rack. If the VM is in a deployed block, it stays there.");
  page.item("AWS", {},
            "The switches are NetworkNodes; HyperPod has none. The name is PrivateDnsName from "
            "describe-instances, or --name-field tag:Name or another path.");
  page.item("Google Cloud", {}, "The switches are the cluster, block and subblock.");
  page.item("OCI", {},
            "The switches are the island, network block and local block. The name is display-name "
            "from the list of instances, or --name-field.");
  page.item(
      "Nebius", {},
      "The switches are infiniband_topology_path. The name is spec.hostname, else metadata.name.");

  page.section("Kubernetes");
  page.paragraph(
      "A node's domain is the first of these labels that it has. Each is followed by the labels "
      "that give the switches, from the root down. A node that lacks the label of the others in "
      "its rack is matched to them by the labels that they share, and a deployed node stays in its "
      "block.");
  page.item("accelerator.topograph.run/domain", {}, "fabric.topograph.run/tier-N, down to 0.");
  page.item("network.topology.nvidia.com/accelerator", {}, "datacenter, core, spine, block, leaf.");
  page.item("topology.k8s.aws/ultraserver-id", {}, "network-node-layer-N, from 1.");
  page.item("oci.oraclecloud.com/host.gpu_memory_fabric_id", {},
            "rdma.hpc_island_id, rdma.network_block_id, rdma.local_block_id.");
  page.item("ds.coreweave.com/nvlink.domain", {},
            "backend.coreweave.cloud/fabric, superpod, the data hall, leafgroup; else those of "
            "ib.coreweave.cloud.");
  page.item("topology.nebius.com/nvl-instance-group-id", {},
            "None, because the order of its tier-N labels is unconfirmed.");
  page.item("cloud.google.com/gce-topology-subblock", {},
            "gce-topology-block, gce-topology-subblock.");
  page.item("nvidia.com/gpu.clique", {},
            "Any of the above, or crusoe.ai/ib.partition.id and pod.id.");
  page.item("topology.k8s.aws/capacity-block-id", {}, "network-node-layer-N, from 1.");

  page.section("Other JSON");
  page.paragraph(
      "A path has dots between keys, and [] for the elements of a list. The objects in the "
      "outermost lists are the machines, unless --list names one list. The name is the field name, "
      "hostname, host or node, unless --name-field says otherwise. The same options override the "
      "fields of a known source.");

  page.section("nvidia-smi");
  page.paragraph(
      "gen reads the output of pdsh, clush, clush -b, dshbak and ansible -m command, for the CSV "
      "query with or without a header, and for nvidia-smi -q and -q -x. The domain is the UUID "
      "together with the clique, because racks reuse clique ids. gen refuses a host whose GPUs are "
      "in different domains, output with no host names, and output collected by another tool. It "
      "warns about a host with a failed GPU.");

  page.section("ibnetdiscover");
  page.paragraph(
      "Give one dump for each subnet. Two leaves are merged if most hosts of each are also on the "
      "other, which merges rails. Spines above the same leaves are merged too. A merged switch "
      "gets the name of its first member, or the GUID if names are missing or repeated. Racks that "
      "are powered off, and so missing from a later dump, change nothing in a deployed tree.");
  page.paragraph(
      "The host name is the first word of an adapter's description. Adapters with the firmware's "
      "description, or a name such as localhost, are counted in a warning and left out. A fabric "
      "also has storage and login hosts, so --only-defined is the default if there is a "
      "slurm.conf. A dump has no NVLink domains: with --topology block and no other file, each "
      "group of leaves becomes a block.");

  page.section("CSV and TSV");
  page.paragraph(
      "These headings are recognised in any case, with or without spaces, '_' and '-'. "
      "--name-field, --group-by and --switch-by select other columns.");
  page.item("Node, or a hostlist", {}, "node, node name, nodes, hostname, host, hosts, name.");
  page.item("Domain", {}, "domain, nvlink domain, clique, rack, block.");
  page.item("Switches", {},
            "fabric, core, spine, and leaf or switch; or numbered, as in switch1, tier2, level3. "
            "Of two numbered columns, the one with fewer switches is nearer the root.");
  page.item("Machine type", {}, "type, machine type, instance type.");
  page.paragraph(
      "The separator is a comma, a semicolon, a tab, '|' or blanks. Title rows above the header, "
      "blank rows, rows that start with # and other columns are skipped. Rack1 and rack1 are the "
      "same rack. With no header, the columns are node, domain and optionally leaf, and blanks do "
      "not separate them. If the last row has no line break and would move a node, gen refuses, "
      "because the file may be truncated.");

  page.section("Parts of slurm.conf");
  page.paragraph("For the node gpu-r07n12 with Features=gb200,rack_a:");
  page.item("feature:rack", {}, "rack_a, the feature with that prefix.");
  page.item("name:2, name:1-2", {},
            "r07 and gpu-r07. A word ends at '-', '_' or '.', and after a number.");
  page.item("chars:6-7", {}, "07.");

  page.section("Names and order");
  page.paragraph(
      "--block-name is a template for new blocks. A name that another block already has is "
      "refused.");
  page.item("{n}, {n:02}", {}, "The next number after the deployed ones, without or with padding.");
  page.item("{domain}, {domain:8}, {domain:-8}", {},
            "The domain id, or its first or last characters, with _ for unsafe ones.");
  page.item("{name:2}, {chars:6-7}", {}, "A part of the rack's lowest node name.");
  page.paragraph(
      "A new switch is named after its id in the inventory, so adding other switches does not "
      "rename it. An id that occurs twice gets its parent's id in front, a number gets 'switch' in "
      "front, and an id of over 64 characters is cut to its last 11.");
  page.item("--order fabric", {},
            "New blocks follow their switches, so that an aggregate is close together, and then "
            "the domain, with rack2 before rack10. The default for tables, slurm.conf and "
            "inventories with switches, and for Crusoe with several block sizes.");
  page.item("--order domain", {},
            "By the bytes of the domain id. The default for other inventories.");
  page.item("--order name", {}, "By the lowest node name.");

  page.section("The deployed topology");
  page.paragraph(
      "The config directory is that of -C; else the one that -o writes into, if it has a "
      "slurm.conf; else the directory of $SLURM_CONF, or /etc/slurm. If -o replaces a topology "
      "file, gen starts from that file, unless it is a scratch file outside any config directory "
      "and -C names a config with a topology. -o leaves an unchanged file alone.");
  page.paragraph(
      "Without --topology, gen updates the kinds of topology that it wrote before. Otherwise it "
      "writes blocks, or a tree if the input is a fabric dump, or if a tree is deployed and the "
      "inventory has no domains. An option for another kind of topology, such as --root with "
      "blocks, triggers a warning.");
  page.paragraph(
      "gen keeps the spelling of unchanged hostlists, but lays out the lines in its own way, "
      "copies the Includes of topology.conf into the file, and spells out control characters in "
      "comments. It refuses a deployed file that it cannot read completely. A mistake in "
      "slurm.conf that is unrelated to the topology does not stop it.");
  page.paragraph(
      "With no slurm.conf and no release named, gen assumes that the release has the plugin and "
      "the format that you ask for. It then asks the installed Slurm only about what some releases "
      "refuse, such as a short rack.");

  page.section("Marks");
  page.paragraph(
      "A mark is a comment above or beside a block or a switch. You may rename or move a block as "
      "long as its mark goes with it. Later releases of slurmtopo will read the marks as they are "
      "described here. In an id, each byte other than letters, digits and -_./: is written as "
      "%XX.");
  page.item("# slurmtopo: keep", {},
            "Written by you, with an optional reason. gen leaves the block or switch as it is, "
            "even with --prune, and puts its nodes nowhere else.");
  page.item("# slurmtopo: domain=ID", {}, "The NVLink domain of the block.");
  page.item("# slurmtopo: switch=ID", {},
            "The switch's path in the inventory, with / between levels, or its name in a fabric "
            "dump. It is / for --root, and alone:NODE for --alone.");
  page.item("# slurmtopo: spacer", {}, "An empty block that only aligns the others.");
  page.item("# slurmtopo: include=HOSTLIST, exclude=HOSTLIST", {},
            "Above a topology in topology.yaml: the filter that made it, which later runs reuse. "
            "--topology-name with --include sets another, and --include '*' removes it.");
}

}  // namespace slurmtopo::manual
