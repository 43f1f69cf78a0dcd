# Adds a urpack site to each node and installs the adapter:
#   ansible-playbook -i INVENTORY ansible.yml -e site=https://hpc.example.org/gpu
- name: Install the CUDA adapter for oneAPI
  hosts: all
  become: true
  vars:
    repository: oneapi-ur
    adapter: oneapi-ur-cuda-2025.3
    manager: "{{ ansible_facts.pkg_mgr }}"
    repository_directory: "{{ '/etc/zypp/repos.d' if manager == 'zypper' else '/etc/yum.repos.d' }}"
    apt_files:
      - {from: key.gpg, to: "/etc/apt/keyrings/{{ repository }}.gpg"}
      - {from: "{{ repository }}.sources", to: "/etc/apt/sources.list.d/{{ repository }}.sources"}
    rpm_files:
      - {from: key.asc, to: "/etc/pki/rpm-gpg/{{ repository }}.asc"}
      - {from: "{{ repository }}.repo", to: "{{ repository_directory }}/{{ repository }}.repo"}
    files: "{{ apt_files if manager == 'apt' else rpm_files }}"
  tasks:
    - name: Make the key's directory
      ansible.builtin.file:
        path: "{{ files[0].to | dirname }}"
        state: directory
        mode: "0755"

    - name: Look for the repository
      ansible.builtin.stat:
        path: "{{ files[1].to }}"
      register: added

    # Only once: later keys come with oneapi-ur-release.
    - name: Fetch the key and the repository's description
      ansible.builtin.get_url:
        url: "{{ site }}/{{ item.from }}"
        dest: "{{ item.to }}"
        mode: "0644"
        force: true
      loop: "{{ files }}"
      when: not added.stat.exists

    # The rpm_key module looks at the first key only, and the file may hold several.
    - name: Trust the key
      ansible.builtin.command:
        argv: [rpm, --import, "{{ files[0].to }}"]
      when: manager != 'apt' and not added.stat.exists
      changed_when: true

    - name: Refresh apt's lists
      ansible.builtin.apt:
        update_cache: true
      when: manager == 'apt'
      changed_when: false

    - name: Keep the site's keys up to date
      ansible.builtin.package:
        name: "{{ repository }}-release"
        state: latest
        use: "{{ manager }}"

    - name: Install the adapter
      ansible.builtin.package:
        name: "{{ adapter }}"
        state: present
        use: "{{ manager }}"

    # No hook sees a oneAPI that Intel's offline installer put there later. This also fails the
    # play on a node with no matching oneAPI.
    - name: Place it in each oneAPI
      ansible.builtin.command: /usr/sbin/{{ adapter }} sync
      register: placement
      changed_when: "': placed ' in placement.stdout"

    - name: Check that each oneAPI release has its adapter
      ansible.builtin.command: /usr/sbin/{{ adapter }} check
      changed_when: false
