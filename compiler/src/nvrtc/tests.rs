//! These need NVRTC, which `cargo xtask test` installs.

use super::*;
use crate::ir::Expr;

const SOURCE: &str = r#"extern "C" __global__ void reverse(float* x) {
    __shared__ float s[256];
    s[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = s[255 - threadIdx.x];
}"#;

fn emitted(source: &str, least_shared: u64) -> Emitted {
    Emitted {
        source: source.into(),
        options: Vec::new(),
        entries: Vec::new(),
        derived: Vec::new(),
        dynamic_shared: Expr::usize(0),
        least_shared,
        cooperative: false,
        tensor_maps: Vec::new(),
        uses_tensor_cores: false,
        pairs_blocks: false,
        starts_early: false,
    }
}

fn code(toolchain: &Toolchain, least_shared: u64) -> Code {
    match toolchain.compile(&emitted(SOURCE, least_shared)).unwrap() {
        Compiled::Code(code) => code,
        Compiled::Missing(reason) => panic!("{reason}"),
    }
}

fn toolchain(named: &str) -> Result<Toolchain, String> {
    Toolchain::new(Installation::find(), named, None)
}

#[test]
fn builds_cubins_and_the_oldest_ptx() {
    let Code { cubins, ptx } = code(&toolchain("").unwrap(), 0);
    assert!(cubins.iter().map(|cubin| cubin.architecture).take(3).eq([75, 80, 90]));
    assert!(cubins.iter().all(|cubin| cubin.image.starts_with(b"\x7fELF")));
    assert!(ptx.0 == 75 && ptx.1.contains(".target sm_75") && ptx.1.contains(".loc") && !ptx.1.contains('\0'));
    let [usage] = &cubins[0].usage()[..] else { panic!("{}", cubins[0].log) };
    assert_eq!((usage.entry.as_str(), usage.static_shared_bytes, usage.spill_load_bytes), ("reverse", 1024, 0));
    assert!(usage.registers > 0);
}

#[test]
fn skips_architectures_with_too_little_shared_memory() {
    let toolchain = toolchain("75,86,90").unwrap();
    assert_eq!(toolchain.max_shared(), 227 * 1024);
    let Code { cubins, ptx } = code(&toolchain, 100 * 1024);
    assert_eq!((cubins.len(), cubins[0].architecture, ptx.0), (1, 90, 90));
}

#[test]
fn an_unchanged_kernel_is_not_compiled_again() {
    let folder = tempfile::tempdir().unwrap();
    let toolchain = Toolchain::new(Installation::find(), "90", Some(folder.path().into())).unwrap();
    let image = code(&toolchain, 0).cubins.remove(0).image;
    let entry = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let file = std::fs::File::options().write(true).open(&entry).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(code(&toolchain, 0).cubins[0].image, image);
    assert_eq!(entry.metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
}

#[test]
fn any_path_and_line_end_will_do() {
    let text = "#[gpu_kernel(block = 1)]\r\nfn k(x: &mut [u32]) {\r\n    x[global_idx().x] = 1;\r\n}\r\n";
    let mut kernel = crate::front::translate_file(text).unwrap().remove(0).kernel;
    kernel.sites.values_mut().for_each(|site| site.file = "C:\\a \"b\" %s */ ??/ é\n\\".into());
    let emitted = crate::cuda::emit(&kernel, &Default::default());
    assert!(emitted.source.contains("#line 3 \"C:/a"), "{}", emitted.source);
    assert!(matches!(toolchain("90").unwrap().compile(&emitted), Ok(Compiled::Code(_))));
}

#[test]
fn passes_on_nvrtcs_errors() {
    let error = toolchain("90").unwrap().compile(&emitted("nonsense", 0)).unwrap_err();
    assert!(error.contains("sm_90") && error.contains("nonsense"), "{error}");
    assert!(toolchain("999").err().unwrap().contains("sm_999"));
}

#[test]
fn without_nvrtc_only_named_architectures_fail_the_build() {
    let damaged = tempfile::NamedTempFile::new().unwrap();
    for installation in [None, Some(Installation { library: damaged.path().into(), builtins: Vec::new() })] {
        let compiled = Toolchain::new(installation.clone(), "", None).unwrap().compile(&emitted(SOURCE, 0));
        assert!(matches!(compiled, Ok(Compiled::Missing(reason)) if reason.contains("cargo warpproof setup")));
        assert!(Toolchain::new(installation, "90", None).err().unwrap().contains("cargo warpproof setup"));
    }
}

#[test]
fn builds_that_share_a_cache_get_the_same_code_even_if_it_is_damaged() {
    let folder = tempfile::tempdir().unwrap();
    let image = |cache: Option<PathBuf>| {
        code(&Toolchain::new(Installation::find(), "90", cache).unwrap(), 0).cubins.remove(0).image
    };
    let expected = image(None);
    for _ in 0..2 {
        thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| assert!(image(Some(folder.path().into())) == expected));
            }
        });
        for entry in folder.path().read_dir().unwrap() {
            let file = std::fs::File::options().write(true).open(entry.unwrap().path()).unwrap();
            file.set_len(file.metadata().unwrap().len() / 2).unwrap();
        }
    }
}
