//! These only work out settings; they make no client.

use paimon_scan_error::Kind;

use std::collections::BTreeMap;

use super::*;

const KEYS: &str = "s3.access-key=id s3.secret-key=hush";

fn settings(root: &str, options: &str) -> Result<BTreeMap<String, String>> {
    let (scheme, authority) = root.split_once("://").unwrap();
    let (_, configure) = STORES.iter().find(|(schemes, _)| schemes.contains(&scheme)).unwrap();
    check_file_system(scheme, &parsed(options))?;
    Ok(configure(authority, &parsed(options))?.values.0)
}

/// A `~` stands for a blank inside a value.
fn parsed(options: &str) -> StorageOptions {
    let pairs = options.split(' ').filter_map(|pair| pair.split_once('='));
    pairs.map(|(key, value)| (key.to_owned(), value.replace('~', " "))).collect()
}

#[test]
fn every_spelling_gives_the_same_settings() {
    let spellings = [
        "s3.access-key=i s3.secret-key=s s3.session-token=t s3.endpoint=h.test s3.region=r s3.path-style-access=true",
        "fs.s3a.access.key=i fs.s3a.secret.key=s fs.s3a.session.token=t fs.s3a.endpoint=https://h.test/ \
         fs.s3a.endpoint.region=r hadoop.fs.s3a.path.style.access=TRUE fs.s3a.assumed.role.arn=",
        "AWS_ACCESS_KEY_ID=i AWS_SECRET_ACCESS_KEY=s AWS_SESSION_TOKEN=t AWS_ENDPOINT_URL=h.test AWS_REGION=r \
         use_path_style=true",
        "aws.s3.access_key=i aws.s3.secret_key=s aws.s3.session_token=t aws.s3.endpoint=h.test aws.s3.region=r \
         aws.s3.enable_path_style_access=true",
        "s3.access-key=no fs.s3a.bucket.b-1.access.key=i fs.s3a.bucket.b.1.access.key=no s3.secret-key=s \
         AWS_SECRET_KEY=no s3a.session.token=t s3.endpoint=h.test s3.region=r s3.path.style.access=true",
    ];
    for options in spellings {
        let found = settings("s3://b-1", options).unwrap();
        let found = ["access_key_id", "secret_access_key", "token", "region", "endpoint"].map(|name| &*found[name]);
        assert_eq!(found, ["i", "s", "t", "r", "https://h.test/b-1"], "{options}");
    }
}

#[test]
fn an_option_that_is_blank_for_one_bucket_is_unset_there() {
    let options = format!("{KEYS} s3.session.token=t s3.bucket.b.session.token=");
    let token = |root| settings(root, &options).unwrap().remove("token");
    assert_eq!((token("s3://b"), token("s3://c")), (None, Some("t".to_owned())));
}

#[test]
fn the_endpoint_and_region_follow_from_each_other() {
    for (bucket, options, endpoint, region) in [
        ("b", "", "https://b.s3.us-east-1.amazonaws.com", "us-east-1"),
        ("b.c", "s3.region=cn-north-1", "https://s3.cn-north-1.amazonaws.com.cn/b.c", "cn-north-1"),
        ("b", "s3.endpoint=s3-eu-west-1.amazonaws.com", "https://b.s3-eu-west-1.amazonaws.com", "eu-west-1"),
        ("b", "s3.endpoint=h.test:90 s3.connection.ssl.enabled=false", "http://b.h.test:90", "us-east-1"),
        ("b", "s3.endpoint=http://127.0.0.1:9000", "http://127.0.0.1:9000/b", "us-east-1"),
    ] {
        let found = settings(&format!("s3://{bucket}"), &format!("{KEYS} {options}")).unwrap();
        assert_eq!((&*found["endpoint"], &*found["region"]), (endpoint, region));
    }
}

#[test]
fn a_provider_counts_only_if_the_chain_reaches_it() {
    let chain = "fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,x.Vault";
    assert_eq!(settings("s3://b", &format!("{KEYS} {chain}")).unwrap()["access_key_id"], "id");
    assert!(settings("s3://b", chain).unwrap_err().to_string().contains("x.Vault"));
}

#[test]
fn options_that_cannot_be_honoured_are_refused_by_name() {
    for (options, word) in [
        ("s3.secret-key=", "no S3 credentials"),
        ("s3.aws.credentials.provider=x.Vault", "x.Vault"),
        ("fs.s3a.custom.signers=hush", "fs.s3a.custom.signers"),
        ("fs.s3a.encryption.algorithm=SSE-C", "encryption"),
        ("s3.endpoint=http://u:hush@h.test", "s3.endpoint"),
        ("s3.session-token=hush\nhush", "s3.session-token"),
        ("s3.path.style.access=hush", "true or false"),
    ] {
        let error = settings("s3://b", &format!("{KEYS} {options}")).unwrap_err();
        let text = error.to_string();
        assert!(error.kind() == Kind::Unsupported && text.contains(word) && !text.contains("hush"), "{text}");
    }
}

#[test]
fn each_store_takes_the_spellings_of_paimon_hadoop_doris_and_starrocks() {
    let oss = "endpoint=https://b.oss-cn-hangzhou.aliyuncs.com region=cn-hangzhou access_key_id=i secret_access_key=s";
    let cos = "endpoint=https://b-1.cos.ap-beijing.myqcloud.com region=ap-beijing access_key_id=i secret_access_key=s";
    let obs = "endpoint=https://b.obs.cn-north-4.myhuaweicloud.com region=cn-north-4 access_key_id=i";
    let (abfs, wasb) = ("abfss://c@a.dfs.core.windows.net", "wasbs://c@a.blob.core.windows.net");
    let azure = "endpoint=https://a.blob.core.windows.net account_name=a container_name=c access_key=k";
    let provider = "fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a";
    for (root, options, expected) in [
        ("oss://b", "fs.oss.endpoint=oss-cn-hangzhou.aliyuncs.com fs.oss.accessKeyId=i fs.oss.accessKeySecret=s", oss),
        ("oss://b", "oss.region=cn-hangzhou oss.access_key=i oss.secret_key=s s3.access-key=no", oss),
        ("oss://b.oss-cn-hangzhou.aliyuncs.com", "aliyun.oss.access_key=i aliyun.oss.secret_key=s", oss),
        ("oss://b", "AWS_ENDPOINT=oss-cn-hangzhou.aliyuncs.com AWS_ACCESS_KEY=i AWS_SECRET_KEY=s", oss),
        (
            "cosn://b-1",
            "fs.cosn.bucket.region=ap-beijing fs.cosn.userinfo.secretId=i fs.cosn.userinfo.secretKey=s",
            cos,
        ),
        ("cosn://b-1", "cos.endpoint=cos.ap-beijing.myqcloud.com cos.access_key=i tencent.cos.secret_key=s", cos),
        ("obs://b", "fs.obs.endpoint=obs.cn-north-4.myhuaweicloud.com fs.obs.access.key=i obs.secret_key=s", obs),
        (abfs, "fs.azure.account.key.a.dfs.core.windows.net=k fs.azure.account.key.z.dfs.core.windows.net=no", azure),
        (abfs, "fs.azure.account.key.a.blob.core.windows.net=k azure.account_key=no", azure),
        (wasb, "azure.blob.shared_key=k", azure),
        (wasb, "fs.azure.sas.c.a.blob.core.windows.net=s fs.azure.sas.d.a.blob.core.windows.net=no", "sas_token=s"),
        (
            abfs,
            "fs.azure.account.auth.type=OAuth fs.azure.account.key=no fs.azure.account.oauth2.client.id=i \
             fs.azure.account.oauth2.client.secret=s fs.azure.account.oauth2.client.endpoint=https://l.test/t/oauth2/token",
            "credential_type=client_secret client_id=i tenant_id=t authority_host=https://l.test",
        ),
        (abfs, "azure.adls2.oauth2_use_managed_identity=true", "credential_type=managed_identity"),
        ("gs://b", "google.cloud.auth.service.account.json.keyfile=/k", "service_account_path=/k bucket=b"),
        ("gs://b", "gs.access_key=i gs.secret_key=s", "endpoint=https://b.storage.googleapis.com access_key_id=i"),
        (
            "s3://b",
            &format!("{KEYS} {provider}.auth.AssumedRoleCredentialProvider fs.s3a.assumed.role.arn=r s3.region=eu-x-1"),
            ":RoleArn=r access_key_id=id",
        ),
    ] {
        let found = settings(root, options).unwrap();
        for (name, value) in expected.split(' ').filter_map(|pair| pair.split_once('=')) {
            assert_eq!(found.get(name).map(String::as_str), Some(value), "{root} {options}");
        }
    }
    let unused_role = format!("{KEYS} {provider}.SimpleAWSCredentialsProvider fs.s3a.assumed.role.arn=r");
    for options in [unused_role, format!("{KEYS} s3.assumed.role.arn=r")] {
        assert!(!settings("s3://b", &options).unwrap().contains_key(sts::ROLE));
    }
}

#[test]
fn no_store_turns_to_the_machines_identity_unasked() {
    for (root, options, word) in [
        ("s3://b", "s3.role-arn=r", "no S3 credentials"),
        ("oss://b", "oss.endpoint=h.test AWS_ACCESS_KEY_ID=i AWS_SECRET_ACCESS_KEY=s", "no OSS credentials"),
        ("oss://b", "AWS_ACCESS_KEY_ID=i AWS_SECRET_ACCESS_KEY=s AWS_REGION=r", "no OSS endpoint"),
        ("gs://b", "", "no GCS credentials"),
        ("gs://b", "fs.gs.auth.type=USER_CREDENTIALS", "fs.gs.auth.type"),
        ("abfs://c@a.dfs.core.windows.net", "", "no Azure credentials"),
        ("abfs://c@a.dfs.core.windows.net", "fs.azure.account.oauth.provider.type=x.Vault", "x.Vault"),
        ("hdfs://h:1", "hadoop.security.authentication=kerberos", "Kerberos"),
        ("hdfs://ns", "", "name service"),
    ] {
        let error = settings(root, options).unwrap_err();
        assert!(error.kind() == Kind::Unsupported && error.to_string().contains(word), "{error}");
    }
}

#[test]
fn an_option_that_is_not_known_to_be_harmless_is_refused() {
    let oss = "fs.oss.accessKeyId=i fs.oss.accessKeySecret=s fs.oss.endpoint=oss-cn-hangzhou.aliyuncs.com";
    let cos = "fs.cosn.bucket.region=r fs.cosn.userinfo.secretId=i fs.cosn.userinfo.secretKey=s";
    let obs = "fs.obs.endpoint=h.test fs.obs.access.key=i fs.obs.secret.key=s";
    let azure = "abfss://c@a.dfs.core.windows.net";
    for (root, base, harmless, refused) in [
        (
            "s3://b",
            KEYS,
            "s3.connection.maximum=9 fs.s3a.buffer.dir=${tmp} fs.s3a.bucket.other.signing-algorithm=x use_jni=true \
             fs.s3a.http.signer.enabled=false AWS_MAX_CONNECTIONS=5 AWS_REQUEST_TIMEOUT_MS=1 AWS_BUCKET=b s3.novel= \
             fs.oss.novel=x fs.s3.impl=org.apache.hadoop.fs.s3a.S3AFileSystem",
            "fs.s3a.http.signer.enabled=true fs.s3a.http.signer.class=hush s3.signer-type=hush s3.novel=hush \
             fs.s3a.bucket.b.signing-algorithm=hush s3.endpoint.fips=true s3.s3.client.factory.impl=hush \
             s3.session-token=${env.hush} hadoop.security.credential.provider.path=hush fs.s3.impl=x.EmrFileSystem",
        ),
        ("oss://b", oss, "fs.oss.sld.enabled=false fs.oss.connection.maximum=9", "fs.oss.sld.enabled=true"),
        ("cosn://b", cos, "fs.cosn.tmp.dir=/t", "fs.cosn.client-side-encryption.enabled=true"),
        ("obs://b", obs, "fs.obs.threads.max=9", "fs.obs.novel=hush"),
        (
            "gs://b",
            "gs.access-token=t",
            "fs.gs.project.id=p fs.gs.auth.service.account.enable=true",
            "fs.gs.auth.impersonation.service.account.for.user.ann=hush fs.gs.storage.http.headers.x=hush \
             fs.gs.auth.impersonation.service.account.for.group.g=hush fs.gs.auth.service.account.enable=false",
        ),
        ("gs://b", "gs.access-key=i gs.secret-key=s", "fs.gs.project.id=p", "gs.auth.impersonation.service.account=x"),
        (
            azure,
            "azure.account-key=k",
            "fs.azure.novel.z.dfs.core.windows.net=x fs.azure.read.request.size=1",
            "fs.azure.novel.a.dfs.core.windows.net=hush fs.azure.secure.mode=true fs.azure.enable.delegation.token=true",
        ),
        (
            "hdfs://h:1",
            "",
            "dfs.replication=1 dfs.datanode.data.dir=${x} dfs.client.read.shortcircuit=true",
            "dfs.client.local.interfaces=hush fs.hdfs.impl=org.apache.hadoop.hdfs.ViewDistributedFileSystem",
        ),
    ] {
        settings(root, &format!("{base} {harmless}")).unwrap();
        for option in refused.split(' ') {
            let error = settings(root, &format!("{base} {option}")).err().unwrap_or_else(|| panic!("{option}"));
            let (text, key) = (error.to_string(), option.split('=').next().unwrap());
            assert!(error.kind() == Kind::Unsupported && text.contains(key) && !text.contains("hush"), "{text}");
        }
    }
}

#[test]
fn an_oss_endpoint_that_may_be_a_cname_is_refused() {
    let options = "fs.oss.accessKeyId=i fs.oss.accessKeySecret=s fs.oss.endpoint=files.test";
    assert!(settings("oss://b", options).unwrap_err().to_string().contains("CNAME"));
    let found = settings("oss://b", &format!("{options} fs.oss.cname.enabled=false")).unwrap();
    assert_eq!(found["endpoint"], "https://b.files.test");
    assert_eq!(settings("oss://my-token.oss-x.aliyuncs.com", options).unwrap()["access_key_id"], "i");
}

#[test]
fn only_amazons_public_hosts_move_with_the_region() {
    for (bucket, options, moved) in [
        ("b", "", "https://b.s3.eu-west-1.amazonaws.com"),
        ("b.c", "s3.endpoint=s3.amazonaws.com", "https://s3.eu-west-1.amazonaws.com/b.c"),
        ("b", "s3.endpoint=http://s3-us-west-2.amazonaws.com", "http://b.s3.eu-west-1.amazonaws.com"),
        ("b", "s3.endpoint=e.s3.us-west-2.vpce.amazonaws.com", "https://b.e.s3.us-west-2.vpce.amazonaws.com"),
        ("b", "s3.endpoint=h.test", "https://b.h.test"),
    ] {
        let values = Values(settings(&format!("s3://{bucket}"), &format!("{KEYS} {options}")).unwrap());
        let values = s3_region::in_region(&values, "eu-west-1");
        assert_eq!((values.get("endpoint"), values.get("region")), (Some(moved), Some("eu-west-1")));
    }
}

#[test]
fn name_services_are_read_as_hadoop_reads_them() {
    let service =
        "dfs.ha.namenodes.ns=a,~b~ dfs.namenode.rpc-address.ns.a=h:1 hadoop.dfs.namenode.rpc-address.ns.b=~h:2";
    let provider = "dfs.client.failover.proxy.provider.ns=org.apache.hadoop.hdfs.server.namenode.ha";
    let observed = format!("{service} {provider}.ObserverReadProxyProvider");
    for (root, options, nodes) in [
        ("hdfs://ns", service, "h:1,h:2"),
        ("hdfs://ns:8020", &observed, "h:1,h:2"),
        ("hdfs://ns:8020", service, "ns:8020"),
        ("hdfs://", "fs.defaultFS=hdfs://h:1/", "h:1"),
    ] {
        assert_eq!(settings(root, options).unwrap()[":name nodes"], nodes);
    }
    for options in [format!("{service} {provider}.IPFailoverProxyProvider"), "dfs.ha.namenodes.ns=a".to_owned()] {
        assert_eq!(settings("hdfs://ns", &options).unwrap_err().kind(), Kind::Unsupported);
    }
}

#[test]
fn a_folder_of_hadoops_files_is_read_with_its_includes() {
    let folder = tempfile::tempdir().unwrap();
    let property = |name, value| format!("<property><name>{name}</name><value>\n {value}\n</value></property>");
    let include = r#"<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="more.xml"/>"#;
    let write = |name, body: String| {
        std::fs::write(folder.path().join(name), format!("<configuration>{body}</configuration>")).unwrap();
    };
    write("hdfs-site.xml", property("dfs.ha.namenodes.ns", "a") + include);
    write("more.xml", property("dfs.namenode.rpc-address.ns.a", "h:1"));
    let options = format!("HADOOP_CONF_DIR={} hadoop.username=u", folder.path().display());
    let found = settings("hdfs://ns", &options).unwrap();
    assert_eq!((&*found[":name nodes"], &*found[":user"]), ("h:1", "u"));
    write("core-site.xml", property("hadoop.security.authentication", "kerberos"));
    assert!(settings("hdfs://ns", &options).unwrap_err().to_string().contains("Kerberos"));
}

#[test]
fn a_view_leads_to_the_longest_mount_point_or_is_refused_before_any_request() {
    let links = "fs.viewfs.mounttable.v.link./a=hdfs://h:1/x/ fs.viewfs.mounttable.v.link./a/b=hdfs://ns \
        fs.viewfs.mounttable.v.link./s=s3a://b/s";
    let resolve = |more: &str, path| Mounts::new("v", &parsed(&format!("{links} {more}")))?.resolve(path);
    assert_eq!(resolve("", "/a/bc/f").unwrap(), "hdfs://h:1/x/bc/f");
    assert_eq!(resolve("", "/a/b/f").unwrap(), "hdfs://ns/f");
    let fallback = "fs.viewfs.mounttable.v.linkFallback=hdfs://h:2/";
    assert_eq!(resolve(fallback, "/z").unwrap(), "hdfs://h:2/z");
    for (more, path) in [
        ("", "/z"),
        (fallback, "/s/f"),
        (fallback, "/a"),
        (&format!("{fallback} fs.viewfs.mounttable.v.linkRegex.^/z=hdfs://h:3/"), "/z"),
    ] {
        assert_eq!(resolve(more, path).unwrap_err().kind(), Kind::Unsupported, "{path}");
    }
}
