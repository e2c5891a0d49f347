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

        - name: Compare it with the deployed files
          ansible.builtin.command:
            argv: [slurmtopo, diff, "{{ stage.path }}"]
          register: difference
          changed_when: difference.rc == 1
          failed_when: difference.rc not in [0, 1]

        - name: Apply it
          ansible.builtin.command:
            argv: [slurmtopo, apply, "{{ '--dry-run' if dry_run else '--yes' }}", "{{ stage.path }}"]
          register: applied
          changed_when: difference.rc == 1 and not dry_run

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
