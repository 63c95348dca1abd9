# shellcheck shell=bash
# Sourced by the other tools: finds or installs what orogen needs on Linux.
#
# The machine's own GPU and packages come first. What is missing goes into a private folder through
# micromamba or, without that, comes from the distribution.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools_home=${OROGEN_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/orogen-tools}
target_dir=${CARGO_TARGET_DIR:-$root/target}
# Debian 12's own lavapipe has no mesh shaders.
lavapipe_version=26.2.3

say() { echo "orogen setup: $*" >&2; }
have() { command -v "$1" >/dev/null; }
have_library() { { /sbin/ldconfig -p || ldconfig -p; } 2>/dev/null | grep -F "$1" >/dev/null; }

# Takes the packages' names for apt, for dnf and for pacman, each as one argument.
install_packages() {
    local -a as_root=() names
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    if have apt-get; then
        read -ra names <<<"$1"
        say "installing $1 with apt"
        "${as_root[@]}" apt-get update -qq &&
            "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${names[@]}" >/dev/null
    elif have dnf; then
        read -ra names <<<"$2"
        say "installing $2 with dnf"
        "${as_root[@]}" dnf install -y "${names[@]}"
    elif have pacman; then
        read -ra names <<<"$3"
        say "installing $3 with pacman"
        "${as_root[@]}" pacman -S --needed --noconfirm "${names[@]}"
    else
        say "please install these, or your distribution's equivalents: $1"
        return 1
    fi >&2
}

# Installs conda-forge packages into $tools_home/$1, once.
install_private() {
    local prefix=$tools_home/$1
    shift
    mkdir -p "$tools_home"
    (
        flock 9
        [[ $(cat "$prefix/installed" 2>/dev/null) == "$*" ]] && exit
        say "installing $* into $prefix"
        rm -rf "$prefix"
        micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2 && echo "$*" >"$prefix/installed"
    ) 9>"$tools_home/lock"
}

# Puts links to some private libraries into a folder of their own, and prints its name. A whole
# private lib folder on the search path would also replace libraries under the user's driver.
expose() {
    local folder=$tools_home/$1 library
    shift
    mkdir -p "$folder"
    for library; do [[ -e $folder/${library##*/} ]] || ln -sf "$library" "$folder/"; done
    echo "$folder"
}

prepare_build() {
    have cargo || { say "Rust 1.95 or later is needed: see https://rustup.rs" && return 1; }
    # meshoptimizer is C++.
    { have cc && have c++; } || install_packages "gcc g++ libc6-dev" "gcc gcc-c++" gcc
    build_libraries=${SHADERC_LIB_DIR:-}
    if [[ -n ${SHADERC_LIB_DIR:-}${VULKAN_SDK:-} ]]; then
        return
    elif have micromamba; then
        install_private shaderc shaderc
        export SHADERC_LIB_DIR=$tools_home/shaderc/lib
        build_libraries=$(expose build-libraries "$SHADERC_LIB_DIR"/lib{shaderc,glslang,SPIRV-Tools,stdc++,gcc_s}*.so*)
    elif have apt-get; then
        # Debian's libshaderc-dev does not link, and the crate would pick it up if it were installed.
        { have cmake && have git && have python3; } || install_packages "cmake make git python3" "" ""
        cargo_flags+=(--features shaderc-from-source)
        [[ -d $target_dir ]] || say "without micromamba, shaderc is built from source: a quarter of an hour, once"
    else
        have_library libshaderc_shared.so || install_packages "libshaderc-dev" libshaderc-devel shaderc
    fi
}

# For --against and for reloading shaders.
prepare_glslc() {
    [[ -z ${OROGEN_GLSLC:-} ]] || return 0
    if [[ ${SHADERC_LIB_DIR:-} == "$tools_home"/* ]]; then
        # The compiler that made the built-in shaders, so that only their source differs.
        export OROGEN_GLSLC=$tools_home/shaderc/bin/glslc
    else
        have glslc || install_packages glslc glslc shaderc
    fi
}

# Runs a cargo command on this project, where its build script can load shaderc.
project_cargo() {
    local command=$1
    shift
    LD_LIBRARY_PATH=$build_libraries${LD_LIBRARY_PATH:+${build_libraries:+:}$LD_LIBRARY_PATH} \
        cargo "$command" --locked --manifest-path "$root/Cargo.toml" "${cargo_flags[@]}" "$@"
}
read -ra cargo_flags <<<"${OROGEN_CARGO_FLAGS:-}"

install_private_vulkan() {
    install_private vulkan "mesa-lavapipe=$lavapipe_version" vulkan-validation-layers libvulkan-loader
}

add_private_library() {
    install_private_vulkan
    LD_LIBRARY_PATH=$(expose "$1" "$tools_home/vulkan/lib/$2")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export LD_LIBRARY_PATH
}

# Takes the built program, and leaves it a device: the user's GPU, or else a software one.
prepare_vulkan() {
    if ! have_library libvulkan.so.1; then
        if have micromamba; then
            add_private_library loader libvulkan.so.1
        else
            install_packages libvulkan1 vulkan-loader vulkan-icd-loader
        fi
    fi
    # The user has chosen a driver.
    [[ -z ${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-} ]] || return 0

    local devices
    devices=$("$1" devices 2>/dev/null) || true
    if grep -qE '^ +(discrete|integrated|virtual),|runs .*mesh' <<<"$devices"; then
        return
    elif have micromamba; then
        install_private_vulkan
        VK_DRIVER_FILES=$(echo "$tools_home"/vulkan/share/vulkan/icd.d/lvp_icd.*.json)
        export VK_DRIVER_FILES VK_ICD_FILENAMES=$VK_DRIVER_FILES
    else
        [[ -n $devices ]] || install_packages mesa-vulkan-drivers mesa-vulkan-drivers vulkan-swrast
        "$1" devices | sed -n 's/^ *\(.* needs .*\)/orogen setup: on this driver, \1/p' >&2
    fi
}

# Takes the built program.
prepare_validation() {
    # Debian 12's layer predates the private driver, and reports mistakes that are none.
    if [[ ${VK_DRIVER_FILES:-} != "$tools_home"/* ]] && "$1" devices --validate &>/dev/null; then
        return
    elif have micromamba; then
        # orogen links the C++ library, and the machine's own may be too old for this layer.
        add_private_library layer-libraries libstdc++.so.6
        # The layer's manifest names its library without a path, so on its own it fails to load.
        export VK_LAYER_PATH=$tools_home/layers
        mkdir -p "$VK_LAYER_PATH"
        sed "s|\"libVkLayer|\"$tools_home/vulkan/lib/libVkLayer|" \
            "$tools_home/vulkan/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json" >"$VK_LAYER_PATH/$$"
        mv "$VK_LAYER_PATH/$$" "$VK_LAYER_PATH/validation.json"
    else
        install_packages vulkan-validationlayers vulkan-validation-layers vulkan-validation-layers
    fi
}

# For the formats that only GDAL reads. orogen works without it, so a failure here stops nothing.
prepare_gdal() {
    if [[ -n ${OROGEN_GDAL:-} ]] || have_library libgdal.so; then
        return
    elif have micromamba; then
        install_private gdal libgdal-core libgdal-netcdf libgdal-jp2openjpeg || return 0
        export OROGEN_GDAL=$tools_home/gdal/lib/libgdal.so
        # orogen links the C++ library, and the machine's own may be too old for this GDAL.
        LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$(expose gdal-libraries "$tools_home"/gdal/lib/lib{stdc++.so.6,gcc_s.so.1})
        export LD_LIBRARY_PATH
    else
        install_packages gdal-bin gdal-libs gdal || say "without GDAL, the rarer formats will not open"
    fi
}

# For the tests of films, which also need ffprobe.
prepare_ffmpeg() {
    if have ffmpeg && have ffprobe; then
        return
    elif have micromamba; then
        install_private ffmpeg "ffmpeg=*=gpl*" || return
        PATH=$(expose ffmpeg-programs "$tools_home"/ffmpeg/bin/ff{mpeg,probe}):$PATH
    else
        install_packages ffmpeg ffmpeg ffmpeg
    fi
}

# Sets vulkan_c_flags, with which a C compiler finds Vulkan's headers and links -lvulkan.
# shellcheck disable=SC2034 # The caller reads it.
prepare_vulkan_for_c() {
    vulkan_c_flags=()
    # Mesh shaders are the newest thing that orogen.h names.
    local probe='#include <vulkan/vulkan_core.h>
        VkPhysicalDeviceMeshShaderFeaturesEXT mesh;
        int main(void) { return 0; }'
    if cc -xc - -lvulkan -o /dev/null <<<"$probe" 2>/dev/null; then
        return
    elif have micromamba; then
        install_private vulkan-headers libvulkan-headers
        install_private_vulkan
        vulkan_c_flags=(-isystem "$tools_home/vulkan-headers/include")
        vulkan_c_flags+=(-L "$(expose link-libraries "$tools_home/vulkan/lib/libvulkan.so")")
    else
        install_packages libvulkan-dev "vulkan-headers vulkan-loader-devel" "vulkan-headers vulkan-icd-loader"
    fi
}

# The libraries that winit loads for an X11 window.
prepare_x11() {
    local library
    for library in libX11-xcb.so.1 libXcursor.so.1 libXi.so.6 libxkbcommon-x11.so.0; do
        have_library $library ||
            install_packages "libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0" \
                "libX11-xcb libXcursor libXi libxkbcommon-x11" "libx11 libxcursor libxi libxkbcommon-x11"
    done
}
