# Stages a config directory on the controller, and lets slurmtopo check it and roll it out:
#   ansible-playbook -e slurm_source=clusters/east ansible.yml
# With --check it shows what apply would do.
- name: Deploy the Slurm config
  hosts: slurm_controller
  become: true
  tasks:
    - name: Stage and apply
      check_mode: false
      block:
        - name: Make a staging directory
          ansible.builtin.tempfile:
            state: directory
          register: stage
          changed_when: false

        - name: Copy the config there
          ansible.builtin.copy:
            src: "{{ slurm_source }}/"
            dest: "{{ stage.path }}/"
            mode: preserve
          changed_when: false

        # git keeps no modes, so a checkout under umask 077 is all private. Users' commands read
        # slurm.conf and its Includes. Files with a password stay as they are.
        - name: Let everyone read the config files, also in a subdirectory
          ansible.builtin.command:
            argv: [find, "{{ stage.path }}", -type, f, -name, "*.conf", "!", -name, slurmdbd.conf,
                   "!", -exec, grep, -qiE, "(pass|password|token|secret) *=", "{}", ";",
                   -exec, chmod, a+r, "{}", +,
                   -path, "{{ stage.path }}/*/*", -execdir, chmod, a+rx, ., ";"]
          changed_when: false

        - name: Apply it
          ansible.builtin.command:
            argv: [slurmtopo, apply, "{{ '--dry-run' if dry_run else '--yes' }}", "{{ stage.path }}"]
          register: applied
          # apply may have work with no file to change: a controller that is behind its files.
          changed_when: "'nothing to do' not in applied.stderr"

        - name: Show what happened
          ansible.builtin.debug:
            msg: "{{ applied.stdout_lines + applied.stderr_lines }}"
      always:
        - name: Remove the staging directory
          ansible.builtin.file:
            path: "{{ stage.path }}"
            state: absent
          changed_when: false
          when: stage.path is defined
  vars:
    dry_run: "{{ ansible_check_mode }}"
