use std::net::{SocketAddr, TcpListener, ToSocketAddrs};

use anstyle::{Ansi256Color, Color, Style};
use anyhow::{Context as _, Result};
use clap::Args;
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;

use super::output;
use crate::http::{self, Access};
use crate::ops::{self, Context};
use crate::view::badge::paint;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7433";
/// A camera needs black on white, whatever the terminal's colours are.
const QR_STYLE: Style = Ansi256Color(16).on_default().bg_color(Some(Color::Ansi256(Ansi256Color(231))));

#[derive(Args)]
pub struct Arguments {
    /// The address to listen on; port 0 takes any free one
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS, value_parser = parse_address)]
    listen: SocketAddr,
    /// Let the pages of this site call the API, such as https://app.example.com
    #[arg(long, value_name = "URL", value_parser = parse_origin)]
    allow_origin: Vec<String>,
    /// Also answer under this host name, such as that of a tunnel
    #[arg(long, value_name = "NAME", value_parser = parse_host)]
    allow_host: Vec<String>,
    /// Refuse every change
    #[arg(long)]
    read_only: bool,
}

fn parse_address(written: &str) -> Result<SocketAddr, String> {
    let found = written.to_socket_addrs().ok().and_then(Iterator::min);
    found.ok_or_else(|| format!("give an address and a port, such as {DEFAULT_ADDRESS}"))
}

fn parse_origin(written: &str) -> Result<String, &'static str> {
    let origin = written.trim_end_matches('/').to_lowercase();
    let host = origin.split_once("://").map(|(_, host)| host);
    let is_plain =
        |host: &str| !host.is_empty() && host.chars().all(|it| it.is_ascii_alphanumeric() || "-._:[]".contains(it));
    host.is_some_and(is_plain)
        .then_some(origin)
        .ok_or("give a scheme and a host with no path, such as https://app.example.com")
}

fn parse_host(written: &str) -> Result<String, &'static str> {
    let is_plain = !written.is_empty() && written.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
    is_plain
        .then(|| written.to_lowercase())
        .ok_or("give only the name, with no scheme or port, such as box.example.com")
}

pub fn run(context: &Context, arguments: Arguments) -> Result<()> {
    let Arguments { listen, allow_origin, allow_host, read_only } = arguments;
    let mut context = context.clone();
    let token = ops::serve::take_token(&mut context)?;
    let listener = TcpListener::bind(listen)
        .with_context(|| format!("cannot listen on {listen}; choose another address with --listen"))?;
    let address = listener.local_addr()?;
    if !address.ip().is_loopback() {
        output::warn(&format!(
            "{address} can be reached from the network, with no encryption. Whoever reads the token there can run commands as you. Prefer `ssh -L` or a private tunnel"
        ));
    }
    let links = login_links(address, &allow_host, &token);
    let code = QrCode::new(&links[links.len() - 1]).map(|code| code.render::<Dense1x2>().build()).unwrap_or_default();
    let code: Vec<String> = code.lines().map(|line| paint(QR_STYLE, line)).collect();
    let mode = if read_only { ", read-only" } else { "" };
    output::styled(&format!(
        "Serving on {address}{mode}. To log in, open:\n{}\n\n{}\n\nCtrl-C stops the server.",
        links.join("\n"),
        code.join("\n")
    ))?;
    http::serve(&context, listener, Access { token, hosts: allow_host, origins: allow_origin, is_read_only: read_only })
}

/// The link for this machine, and then one for the first other host name. A name for a loopback address is a tunnel's.
fn login_links(address: SocketAddr, hosts: &[String], token: &str) -> Vec<String> {
    let port = address.port();
    let own =
        if address.ip().is_unspecified() { format!("http://localhost:{port}") } else { format!("http://{address}") };
    let other = hosts.first().map(|host| {
        if address.ip().is_loopback() { format!("https://{host}") } else { format!("http://{host}:{port}") }
    });
    std::iter::once(own).chain(other).map(|site| format!("{site}/login?token={}", http::encode(token))).collect()
}
