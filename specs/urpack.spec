# git archive --prefix=urpack-0.3.0/ -o urpack-0.3.0.tar.gz HEAD && rpmbuild -tb urpack-0.3.0.tar.gz

Name:           urpack
Version:        0.3.0
Release:        1%{?dist}
Summary:        Package the CUDA adapter for SYCL in Intel oneAPI
License:        Apache-2.0 AND MIT
Group:          Development/Tools
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  findutils
BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(jansson) >= 2.11
BuildRequires:  pkgconfig(libarchive) >= 3.3
BuildRequires:  pkgconfig(libcurl) >= 7.61
BuildRequires:  pkgconfig(rpm) >= 4.14
BuildRequires:  (gpgme-devel or libgpgme-devel)
# For build and repo.
Recommends:     binutils
Recommends:     ca-certificates
Recommends:     cmake
Recommends:     createrepo_c
Recommends:     gcc-c++
Recommends:     git-core
Recommends:     make
Recommends:     python3

%description
urpack builds the Unified Runtime adapter with which Intel oneAPI runs SYCL
programs on NVIDIA GPUs. It writes the adapter as rpm and deb packages,
publishes those as signed repositories, and finds out why a GPU does not show.

%prep
%setup -q

%build
%make_build CFLAGS='%{optflags} -fPIE' LDFLAGS='%{?build_ldflags} -pie'

%install
%make_install PREFIX=%{_prefix}

%check
build/urpack list

%files
%license LICENSE src/urpack/pack/templates/jansson-licence
%doc README.md CHANGELOG.md docs/*.md docs/internals
%{_bindir}/urpack
%{_mandir}/man1/urpack.1*
%dir %{_datadir}/bash-completion
%dir %{_datadir}/bash-completion/completions
%{_datadir}/bash-completion/completions/urpack

%changelog
* Thu Dec 31 2026 urpack <urpack@packages.invalid> - 0.3.0-1
- Fix waits that returned too early. Replace the adapters of earlier versions.
- See CHANGELOG.md for the rest, and for the upgrade steps.

* Sun Dec 27 2026 urpack <urpack@packages.invalid> - 0.2.0-1
- Serve oneAPI 2026, from packages, pip and EasyBuild.
- Mend wrong results and slow operations in the adapter, and start GPUs on use.

* Fri Dec 25 2026 urpack <urpack@packages.invalid> - 0.1.0-1
- First release.
