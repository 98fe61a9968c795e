//! Compiles the protos with protox, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=agentic_html");
    let (mut compiler, out) = (protox::Compiler::new(["."])?, PathBuf::from(env::var("OUT_DIR")?));
    compiler.include_imports(true).include_source_info(true);

    // Only this encoding keeps our custom options: prost's descriptor types drop extensions.
    compiler.open_files(["agentic_html/v1/service.proto", "agentic_html/v1/errors.proto"])?;
    fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    compiler.open_file("agentic_html/studio/v1/studio.proto")?;
    let all = compiler.file_descriptor_set();
    let mut studio = protox::Compiler::new(["."])?;
    studio.include_source_info(true).open_file("agentic_html/studio/v1/studio.proto")?;
    fs::write(out.join("studio.bin"), studio.encode_file_descriptor_set())?;

    let mut types = tonic_prost_build::Config::new();
    types.enable_type_names().type_name_domain(["."], "type.googleapis.com");
    // Later releases add enum values, and that must not break a client's build.
    types.enum_attribute(".", "#[non_exhaustive]");
    tonic_prost_build::configure().build_server(false).compile_fds_with_config(all, types)?;
    Ok(())
}
